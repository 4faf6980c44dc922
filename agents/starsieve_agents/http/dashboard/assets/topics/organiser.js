// The Organiser page: the shelf of libraries, or one of them.
import { call, get, libraryPath, post, withQuery } from "../common/api.js";
import { FormDialog } from "../common/dialog.js";
import { counted, moment } from "../common/format.js";
import { useLoad } from "../common/load.js";
import { mayWrite } from "../common/me.js";
import { Button, Empty, Field, Icon, IconButton, Loaded } from "../common/parts.js";
import { go, link } from "../common/route.js";
import { reporting, toast } from "../common/toasts.js";
import { html, useEffect, useMemo, useRef, useState } from "../vendor/preact.js";
import { ADDING, AddDialog } from "./adding.js";
import { nameOf } from "./naming.js";
import { librarySource } from "./sources.js";
import { TopicViews } from "./views.js";

function NewLibrary({ saved, close }) {
  async function create(form) {
    const file = form.get("file");
    const library = form.get("name").trim() || file.name.replace(/\.library$/, "");
    await call("PUT", libraryPath(library), file ? new Blob([file], { type: "application/gzip" }) : undefined).catch(
      (error) => {
        throw new Error(file ? error.message.replace(/^The file/, () => file.name) : error.message);
      },
    );
    go("organiser", { library });
  }
  return html`
    <${FormDialog}
      title=${saved ? "Open a saved library" : "New library"}
      verb=${saved ? "Open" : "Create"}
      action=${create}
      close=${close}
    >
      ${saved && html`<${Field} label="Library file"><input type="file" name="file" required /><//>`}
      <${Field} label="Name">
        <input
          name="name"
          maxlength="60"
          pattern="[^\\/]*[^\\/\\s][^\\/]*"
          title="A name without slashes"
          required=${!saved}
          placeholder=${saved && "That of the file"}
        />
      <//>
    <//>
  `;
}

function Shelf({ libraries }) {
  const [asking, ask] = useState();
  const create =
    mayWrite() && html`<${Button} class="primary" icon="Plus" onClick=${() => ask({ saved: false })}>New library<//>`;
  return html`
    <header class="heading">
      <h1 class="grow">Organiser</h1>
      ${mayWrite() && html`<${Button} icon="FolderOpen" onClick=${() => ask({ saved: true })}>Open a file<//>`}
      ${libraries.length > 0 && create}
    </header>
    <div class="shelf">
      ${libraries.map(({ name, saved }) => html`
        <a class="card" href=${link("organiser", { library: name })}>
          <${Icon} name="Library" />
          <h3 class="clip">${name}</h3>
          <span class="hint">Saved ${moment(saved)}</span>
        </a>
      `)}
    </div>
    ${!libraries.length && html`
      <${Empty} icon="Library" title="No libraries yet">
        <p>A library sorts your files and web pages into topics, and topics within topics, by itself.</p>
        ${create}
      <//>
    `}
    ${asking && html`<${NewLibrary} saved=${asking.saved} close=${() => ask()} />`}
  `;
}

function Library({ name, at, websearch }) {
  const base = libraryPath(name);
  const [version, renew] = useState();
  const [dialog, show] = useState();
  const source = useMemo(() => librarySource(name), [version]);
  const close = () => show();
  const moveTo = (path) => go("organiser", { library: name, path });
  const shown = useRef(true);
  useEffect(() => () => (shown.current = false), []);
  function changed(path) {
    if (!shown.current) return;
    moveTo(path);
    renew({});
  }

  const adders = Object.entries(ADDING).map(([kind, { title, icon }]) => {
    const open = () =>
      show(html`<${AddDialog} ...${{ kind, base, websearch, close }} changed=${() => changed()} />`);
    return html`<${Button} icon=${icon} onClick=${open}>${title}<//>`;
  });
  const confirm = (title, verb, text, action) =>
    show(html`<${FormDialog} danger ...${{ title, verb, action, close }}><p>${text}</p><//>`);
  function removal(topic, path) {
    async function remove() {
      await post(`${base}/remove`, { path: [...path, topic.number], size: topic.size, typical: topic.typical.id });
      toast(`Removed ${counted(topic.size, "document")}`);
      changed(Object.keys(topic.similar).length ? at : null);
    }
    const ask = () =>
      confirm(
        `Remove “${nameOf(topic, 3)}”?`,
        "Remove",
        `This takes ${counted(topic.size, "document")} out of the library, and cannot be undone.`,
        remove,
      );
    return html`<${Button} icon="Trash2" disabled=${!topic} onClick=${ask}>Remove cluster<//>`;
  }
  function documentRemoval({ id, title }, last) {
    async function remove() {
      await call("DELETE", withQuery(`${base}/document`, { id }));
      toast("Removed 1 document");
      changed(last ? null : at);
    }
    const text = `This takes “${title}” out of the library, and cannot be undone.`;
    const ask = () => confirm("Remove this document?", "Remove", text, remove);
    return html`<${Button} icon="Trash2" onClick=${ask}>Remove document<//>`;
  }
  const discard = () =>
    confirm(`Delete “${name}”?`, "Delete library", "This deletes its file, and cannot be undone.", () =>
      call("DELETE", base).then(() => go("organiser")),
    );
  const reorganise = reporting(() => post(`${base}/reorganise`).then(() => changed()));

  const removals = mayWrite() ? { actions: removal, documentActions: documentRemoval } : {};
  const empty = html`
    <div class="card">
      <${Empty} icon="FilePlus" title="This library is empty">
        <p>Add files, or pages from the web, with the buttons above. Topics appear at once.</p>
      <//>
    </div>
  `;
  return html`
    <header class="heading">
      <a class="button quiet" href=${link("organiser")} aria-label="All libraries"><${Icon} name="ArrowLeft" /></a>
      <h1 class="grow clip">${name}</h1>
      <div class="row topic-tools">
        ${mayWrite() && adders}
        <a class="button" href="${base}/file" download title="Every change is saved on the server already">
          <${Icon} name="Download" />
          Save a copy
        </a>
        ${mayWrite() && html`
          <span class="row">
            <${IconButton} icon="RefreshCw" label="Find the topics afresh" onClick=${reorganise} />
            <${IconButton} icon="Trash2" label="Delete this library" onClick=${discard} />
          </span>
        `}
      </div>
    </header>
    <${TopicViews} ...${{ source, at, moveTo, empty }} ...${removals} />
    ${dialog}
  `;
}

export function Organiser({ query: { library, path } }) {
  const shelf = useLoad(() => get("api/libraries"), [library]);
  return html`
    <div class="page stack">
      <${Loaded} from=${shelf}>
        ${({ items, websearch }) =>
          library
            ? html`<${Library} key=${library} name=${library} at=${path} websearch=${websearch} />`
            : html`<${Shelf} libraries=${items} />`}
      <//>
    </div>
  `;
}
