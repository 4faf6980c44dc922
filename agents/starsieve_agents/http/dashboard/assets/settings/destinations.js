// Where deliveries go besides the inbox.
import { exchange, get, nullIfMissing, post, profilePath } from "../common/api.js";
import { FormDialog } from "../common/dialog.js";
import { counted, moment } from "../common/format.js";
import { mayChange, mayWrite } from "../common/me.js";
import { Button, Field, IconButton, Message } from "../common/parts.js";
import { link } from "../common/route.js";
import { reporting, toast } from "../common/toasts.js";
import { html, useEffect, useState } from "../vendor/preact.js";
import { Listing, Remove, Secret, Thing, useDialog, useListing } from "./listing.js";

const ADDRESSES =
  "A webhook's address, also one from Slack, Discord or Teams; `mailtos://user:password@host?to=you@example.org` " +
  "for e-mail; or `tgram://TOKEN/CHAT` for Telegram.";

const pathOf = (id) => `api/destinations/${encodeURIComponent(id)}`;

/** The server takes a profile that is yet to be made, but a name typed here is more likely misspelt. */
async function checkExist(profiles) {
  for (const id of profiles) {
    if (await get(profilePath(id)).catch(nullIfMissing)) continue;
    throw new Error(`There is no profile “${id}”. Write each profile's name on a line of its own.`);
  }
}

function Edit({ given, saved, close }) {
  const [asDigest, setAsDigest] = useState(Boolean(given.digest));
  const zone = given.digest?.zone ?? (given.digest ? "UTC" : Intl.DateTimeFormat().resolvedOptions().timeZone);
  const title = given.id ? `Edit ${given.id}` : "Add a destination";
  async function save(form) {
    const id = form.get("id").trim();
    const profiles = form.get("profiles").split("\n").map((line) => line.trim()).filter(Boolean);
    await checkExist(profiles.filter((profile) => !given.profiles?.includes(profile)));
    const destination = {
      url: form.get("url").trim() || undefined,
      profiles: profiles.length ? profiles : undefined,
      digest: asDigest ? { ...given.digest, at: form.get("at"), zone } : undefined,
      best: given.best,
    };
    const headers = given.id ? { "if-match": given.version } : { "if-none-match": "*" };
    saved((await exchange("PUT", pathOf(id), { body: destination, headers })).answer);
  }
  return html`
    <${FormDialog} title=${title} verb="Save" action=${save} close=${close}>
      <${Field} label="Name">
        <input name="id" required pattern="\\s*\\w.*" readonly=${Boolean(given.id)} defaultValue=${given.id} />
      <//>
      <${Field} label="Address" hint=${html`<${Message} text=${ADDRESSES} />`}>
        <input name="url" required=${!given.id} autocomplete="off" autocapitalize="off" placeholder=${given.url} />
      <//>
      <${Field} label="Profiles" hint="One a line. Leave it empty for all of them.">
        <textarea name="profiles" rows="2" defaultValue=${given.profiles?.join("\n")} />
      <//>
      <label class="row">
        <input type="checkbox" checked=${asDigest} onChange=${({ target }) => setAsDigest(target.checked)} />
        Gather deliveries into a digest
      </label>
      ${asDigest && html`
        <${Field} label="Time of day" hint="In the time zone ${zone}.">
          <input type="time" name="at" required defaultValue=${given.digest?.at.padStart(5, "0") ?? "08:00"} />
        <//>
      `}
    <//>
  `;
}

export function Destination({ destination, changed, edit }) {
  const { id, url, profiles, digest, decisions, last_success, failures, error, expired } = destination;
  const path = pathOf(id);
  const facts = [
    url,
    profiles?.join(", ") ?? "all profiles",
    digest && `digest at ${digest.at}`,
    last_success ? `${counted(decisions, "story", "stories")} sent, last ${moment(last_success)}` : "nothing sent yet",
  ];
  const troubles = [
    failures > 0 && `${counted(failures, "failure")}: ${error}.`,
    expired && `Some deliveries expired before it took them (${moment(expired)}).`,
  ];
  const test = reporting(async () => {
    toast("Sending a test message…");
    await post(`${path}/test`);
    toast("The test message was taken");
  });
  return html`
    <${Thing} name=${id} facts=${facts} error=${troubles.filter(Boolean).join(" ")}>
      ${mayChange(destination) && html`
        <a class="button" href="${path}/preview" target="_blank">Preview</a>
        <${Button} onClick=${test}>Test<//>
        ${edit && html`<${IconButton} icon="Pencil" label="Edit ${id}" onClick=${edit} />`}
        <${Remove} name=${id} consequence="What waits for it is not sent." ...${{ path, changed }} />
      `}
    <//>
  `;
}

export function Destinations({ query }) {
  const destinations = useListing("api/destinations");
  const [dialog, show] = useDialog();
  function saved({ secret }) {
    destinations.reload();
    const note = "The receiver can check each message's signature with it.";
    if (secret) show(Secret, { title: "The webhook's secret", value: secret, note });
    else toast("Destination saved");
  }
  const edit = (given) => show(Edit, { given, saved });
  useEffect(() => {
    if (!query.add) return;
    edit({ profiles: [query.add] });
    location.replace(link("settings", { tab: "destinations" }));
  }, [query.add]);
  return html`
    <div class="heading">
      <p class="grow">Besides the inbox, deliveries can go out by e-mail, chat or webhook.</p>
      ${mayWrite() && html`<${Button} icon="Plus" onClick=${() => edit({})}>Add a destination<//>`}
    </div>
    <${Listing} from=${destinations} icon="Send" none="No destinations yet">
      ${(one) => html`
        <${Destination} key=${one.id} destination=${one} changed=${destinations.reload} edit=${() => edit(one)} />
      `}
    <//>
    ${dialog}
  `;
}
