// Where documents come from: feeds that the server polls, and files.
import { post, withQuery } from "../common/api.js";
import { FormDialog } from "../common/dialog.js";
import { counted, duration, moment } from "../common/format.js";
import { mayChange, mayWrite } from "../common/me.js";
import { Button, Field, Icon, IconButton } from "../common/parts.js";
import { reporting, toast } from "../common/toasts.js";
import { AddDialog } from "../topics/adding.js";
import { html } from "../vendor/preact.js";
import { Listing, Remove, Thing, useDialog, useListing } from "./listing.js";

function AddFeeds({ changed, close }) {
  async function add(form) {
    const path = withQuery("api/sources", { every: 60 * form.get("minutes"), articles: form.has("articles") });
    const listed = (form.get("urls").match(/\S+/g) ?? []).map((url) => ({ url }));
    const bodies = [listed.length && listed, form.get("opml").size && form.get("opml")].filter(Boolean);
    if (!bodies.length) throw new Error("Give an address, or choose an OPML file.");
    let count = 0;
    for (const body of bodies) count += (await post(path, body).finally(changed)).items.length;
    toast(`Following ${counted(count, "feed")}`);
  }
  return html`
    <${FormDialog} title="Add feeds" verb="Add" action=${add} close=${close}>
      <${Field} label="Addresses" hint="One a line. A site's address is enough if the site has a feed.">
        <textarea name="urls" rows="3" autocapitalize="off" placeholder="https://example.org/feed.xml" />
      <//>
      <${Field} label="Or an OPML file" hint="Feed readers export their lists in this format.">
        <input type="file" name="opml" />
      <//>
      <${Field} label="Minutes between checks">
        <input type="number" name="minutes" min="1" defaultValue="5" required />
      <//>
      <label class="row"><input type="checkbox" name="articles" />Fetch each entry's full article</label>
    <//>
  `;
}

export function SourceButtons({ changed }) {
  const [dialog, show] = useDialog();
  const upload = () => show(AddDialog, { kind: "files", base: "api", changed });
  return html`
    <${Button} icon="Rss" onClick=${() => show(AddFeeds, { changed })}>Add feeds<//>
    <${Button} icon="FilePlus" onClick=${upload}>Upload files<//>
    <span class="into-stream">${dialog}</span>
  `;
}

export function Source({ source, changed }) {
  const { id, url, title, every, documents, last_success, failures, error } = source;
  const path = `api/sources/${id}`;
  const read = last_success ? `last read ${moment(last_success)}` : "not read yet";
  const facts = [title && url, counted(documents, "document"), `every ${duration(every)}`, read];
  const poll = reporting(() => post(`${path}/poll`).then(() => toast("Checking the feed")));
  return html`
    <${Thing} name=${title || url} facts=${facts} error=${failures > 0 && `${counted(failures, "failure")}: ${error}`}>
      ${mayChange(source) && html`
        <${IconButton} icon="RefreshCw" label="Check now" onClick=${poll} />
        <${Remove} name=${title || url} consequence="The documents that it brought stay." ...${{ path, changed }} />
      `}
    <//>
  `;
}

export function Sources() {
  const sources = useListing("api/sources");
  return html`
    <div class="heading">
      <p class="grow">The server reads these feeds, and offers each new entry to every profile.</p>
      <div class="row">
        ${mayWrite() && html`<${SourceButtons} changed=${sources.reload} />`}
        <a class="button" download href="api/sources?format=opml"><${Icon} name="Download" />OPML</a>
      </div>
    </div>
    <${Listing} from=${sources} icon="Rss" none="No feeds yet">
      ${(source) => html`<${Source} key=${source.id} source=${source} changed=${sources.reload} />`}
    <//>
  `;
}
