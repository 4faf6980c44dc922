// The frame around every page.
import { call } from "./common/api.js";
import { useLoad } from "./common/load.js";
import { useKeys } from "./common/keys.js";
import { me } from "./common/me.js";
import { IconButton, Icon, Loaded, Problem } from "./common/parts.js";
import { go, link, useRoute } from "./common/route.js";
import { Shortcuts } from "./common/shortcuts.js";
import { Toasts, reporting } from "./common/toasts.js";
import { Inbox } from "./inbox/inbox.js";
import { Operations } from "./operations/operations.js";
import { Settings } from "./settings/settings.js";
import { Clusters } from "./topics/clusters.js";
import { Organiser } from "./topics/organiser.js";
import { html, render, useEffect, useErrorBoundary, useState } from "./vendor/preact.js";

const PAGES = {
  inbox: { name: "Inbox", icon: "Inbox", Page: Inbox },
  organiser: { name: "Organiser", icon: "Library", Page: Organiser },
  clusters: { name: "Clusters", icon: "Waves", Page: Clusters },
  operations: { name: "Operations", icon: "Activity", Page: Operations },
  settings: { name: "Settings", icon: "Settings", Page: Settings },
};

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = localStorage.theme = next === system ? "" : next;
}

async function signOut() {
  await call("DELETE", "session");
  location.reload();
}

function Guarded({ children }) {
  const [error, retry] = useErrorBoundary(reportError);
  return error
    ? html`<div class="page"><${Problem} error=${error} retry=${retry} /></div>`
    : children;
}

function App() {
  const { page, query } = useRoute();
  const current = Object.hasOwn(PAGES, page) ? page : "inbox";
  const { name, Page } = PAGES[current];
  const info = useLoad(() => call("GET", "api/info"), []);
  Object.assign(me, info.data);
  const [helping, setHelping] = useState(false);
  const byNumber = Object.keys(PAGES).map((target, index) => [index + 1, () => go(target)]);
  useKeys({
    ...Object.fromEntries(byNumber),
    "?": () => setHelping(true),
    "/": () => [...document.querySelectorAll("[type=search], [role=search] textarea")].at(-1)?.focus(),
  });
  useEffect(() => {
    document.title = `${query.profile ?? query.library ?? name} · starsieve`;
  });
  return html`
    <header class="bar">
      <a class="brand" href=${link("inbox")}>
        <img src="assets/logo.svg" width="26" height="26" alt="" />
        starsieve
      </a>
      <nav aria-label="Pages">
        ${Object.entries(PAGES).map(([target, { name, icon }]) => html`
          <a href=${link(target)} aria-current=${target === current && "page"}>
            <${Icon} name=${icon} />
            ${name}
          </a>
        `)}
      </nav>
      <span class="grow" />
      <${IconButton} icon="Keyboard" label="Keyboard shortcuts" class="wide-only" onClick=${() => setHelping(true)} />
      <${IconButton} icon="SunMoon" label="Switch light and dark" onClick=${switchTheme} />
      ${info.data?.token_required && html`
        <${IconButton} icon="LogOut" label="Sign out" onClick=${reporting(signOut)} />
      `}
    </header>
    <main>
      <${Loaded} from=${info}>${() => html`<${Guarded} key=${current}><${Page} query=${query} /><//>`}<//>
    </main>
    ${helping && html`<${Shortcuts} close=${() => setHelping(false)} />`}
    <${Toasts} />
  `;
}

document.documentElement.dataset.theme = localStorage.theme ?? "";
document.body.replaceChildren();
render(
  html`<${App} />`,
  document.body,
);
