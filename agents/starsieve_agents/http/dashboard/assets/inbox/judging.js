// Feedback that reaches the server in order, shows as unsaved until it has, and can be undone.
import { exchange, post } from "../common/api.js";
import { counted } from "../common/format.js";
import { useKeys } from "../common/keys.js";
import { mayWrite } from "../common/me.js";
import { toast } from "../common/toasts.js";
import { useRef, useState } from "../vendor/preact.js";

export const POLL_MS = 5000; // how soon a change made elsewhere shows

// A change has a `profile`, the `version` of it that the reader saw, and `verdicts` by document id.
// One queue serves every view, so that a press is neither lost nor overtaken when the reader moves on.
const unsaved = [];

addEventListener("beforeunload", (event) => unsaved.length && event.preventDefault());

async function send({ profile, version, verdicts }) {
  const body = [...verdicts].map(([doc_id, relevant]) => ({ profile_id: profile, doc_id, relevant }));
  const { answer } = await exchange("POST", "api/feedback", { body, headers: { "if-match": version } });
  if (answer.waiting.length) throw new Error("That document is no longer held.");
}

/** After a failure the rest is dropped too, since each press was made in view of those before it. */
async function drain() {
  while (unsaved.length) {
    try {
      await send(unsaved[0]);
      unsaved.shift().settle(true);
    } catch (error) {
      const lost = unsaved.splice(0);
      lost.forEach((change) => change.settle(false));
      const what = lost.length > 1 ? `${lost.length} judgements were` : "The judgement was";
      toast(`${what} not saved. ${error.message}`, { bad: true });
    }
  }
}

function wording(count, relevant) {
  const what = count === 1 ? "" : ` ${counted(count, "document")}`;
  return relevant === null
    ? `Took back the judgement${what && ` of${what}`}`
    : `Marked${what} ${relevant ? "relevant" : "not relevant"}`;
}

/** Null stands for a profile that is gone. */
export async function standingsOf(ids) {
  const found = ids.length ? await post("api/standings", ids) : {};
  const indexed = (one) => ({ ...one, judgements: new Map(one.judgements.map(([id, is]) => [String(id), is])) });
  return Object.fromEntries(ids.map((id) => [id, Object.hasOwn(found, id) ? indexed(found[id]) : null]));
}

/** `standings` is what `useLoad` gives of `standingsOf`. Returns a function from a profile's id to its desk. */
export function useJudging(standings) {
  const own = useRef({ saved: [], undoable: [] }).current;
  const [, redraw] = useState();
  own.saved = own.saved.filter(({ time }) => !(time < standings.asked)); // the rest is in the standings by now

  function apply(change, then) {
    function settle(saved) {
      if (saved) own.saved.push({ ...change, time: performance.now() });
      then(saved);
      standings.reload();
    }
    if (unsaved.push({ ...change, settle }) === 1) drain();
    toast("Saving…");
    redraw({});
  }

  const forget = (step) => (own.undoable = own.undoable.filter((other) => other !== step));

  /** A step stays the next to undo until the server has undone it. */
  function undo(step = own.undoable.findLast(({ begun }) => !begun)) {
    if (!step) return toast("There is nothing to undo");
    if (step.begun) return;
    step.begun = true;
    apply(step, (saved) => {
      step.begun = saved;
      if (!saved) return;
      forget(step);
      toast("Undone");
    });
  }
  useKeys({ u: () => undo() });

  return function deskOf(profile) {
    const { version, query, judgements } = standings.data?.[profile] ?? {};
    const latest = (changes, id) => changes.findLast((one) => one.profile === profile && one.verdicts.has(String(id)));
    function verdict(id) {
      const change = latest(unsaved, id) ?? latest(own.saved, id);
      if (change) return change.verdicts.get(String(id));
      return judgements?.get(String(id)) ?? null;
    }
    /** Pressing the verdict that all of them have takes it back. */
    function judge(ids, pressed) {
      const relevant = ids.every((id) => verdict(id) === pressed) ? null : pressed;
      const change = (of) => ({ profile, version, verdicts: new Map(ids.map((id) => [String(id), of(id)])) });
      const step = change(verdict);
      own.undoable.push(step);
      const tell = () => toast(wording(ids.length, relevant), { undo: () => undo(step) });
      apply(
        change(() => relevant),
        (saved) => (saved ? tell() : forget(step)),
      );
    }
    const saving = (id) => Boolean(latest(unsaved, id));
    return { id: profile, query, verdict, saving, undo, judge: version && mayWrite() ? judge : null };
  };
}

/** A number that rises whenever one of the profiles has been edited, deleted or made anew, here or elsewhere. */
export function useEdition(standings) {
  const seen = useRef({ edition: 0, standings: {} }).current;
  if (!standings || standings === seen.standings) return seen.edition;
  const outdated = ([id, { version, deliveries }]) =>
    id in standings && (standings[id]?.version !== version || standings[id].deliveries < deliveries);
  if (Object.entries(seen.standings).filter(([, standing]) => standing).some(outdated)) seen.edition += 1;
  seen.standings = standings;
  return seen.edition;
}
