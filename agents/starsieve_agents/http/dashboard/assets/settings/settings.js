// The Settings page.
import { isAdmin } from "../common/me.js";
import { Tabs } from "../common/parts.js";
import { link } from "../common/route.js";
import { html } from "../vendor/preact.js";
import { Destinations } from "./destinations.js";
import { Keys } from "./keys.js";
import { Sources } from "./sources.js";

export function Settings({ query }) {
  const tabs = { sources: ["Sources", Sources], destinations: ["Destinations", Destinations] };
  if (isAdmin()) tabs.keys = ["Keys", Keys];
  const tab = Object.hasOwn(tabs, query.tab) ? query.tab : "sources";
  const [, Tab] = tabs[tab];
  return html`
    <div class="page stack column">
      <h1>Settings</h1>
      <${Tabs} label="Settings" tabs=${tabs} current=${tab} to=${(name) => link("settings", { tab: name })} />
      <${Tab} query=${query} />
    </div>
  `;
}
