// Feedback that shows at once, reaches the server in order, and can be undone.
import { get, post, profilePath } from "../common/api.js";
import { counted } from "../common/format.js";
import { toast } from "../common/toasts.js";
import { useMemo, useRef, useState } from "../vendor/preact.js";

const verdictsIn = (report) => new Map(report.judgements.map((one) => [String(one.doc_id), one.relevant]));

function wording(count, relevant) {
  const what = count === 1 ? "" : ` ${counted(count, "document")}`;
  return relevant === null
    ? `Took back the judgement${what && ` of${what}`}`
    : `Marked${what} ${relevant ? "relevant" : "not relevant"}`;
}

export function useJudging(profileId, report, reload) {
  const known = useMemo(() => verdictsIn(report), [report]);
  const own = useRef({ queue: Promise.resolve(), pressed: new Map(), undoable: [] }).current;
  const [, redraw] = useState();
  // A press outranks the report until the report agrees with it.
  if (!own.sending) own.pressed.forEach((value, id) => (known.get(id) ?? null) === value && own.pressed.delete(id));

  const verdict = (id) => (own.pressed.has(String(id)) ? own.pressed.get(String(id)) : (known.get(String(id)) ?? null));

  function inTurn(work) {
    own.sending = (own.sending ?? 0) + 1;
    own.queue = own.queue
      .then(work)
      .catch((error) => {
        own.pressed.clear();
        toast(`The judgement was not saved. ${error.message}`, { bad: true });
      })
      .finally(() => --own.sending || reload());
  }

  async function send(feedback) {
    const { waiting } = await post(
      "api/feedback",
      feedback.map((one) => ({ profile_id: profileId, ...one })),
    );
    if (waiting.length) throw new Error("The filter no longer holds that document.");
  }

  /** `changes` are pairs of a document's id and its verdict. */
  function apply(changes, done) {
    changes.forEach(([id, relevant]) => own.pressed.set(String(id), relevant));
    redraw({});
    inTurn(() => send(changes.map(([doc_id, relevant]) => ({ doc_id, relevant }))).then(done));
  }

  function undo() {
    if (own.undoable.length) apply(own.undoable.pop(), () => toast("Undone"));
    else toast("There is nothing to undo");
  }

  /** Pressing the verdict that all of them have takes it back. */
  function judge(ids, pressed) {
    const relevant = ids.every((id) => verdict(id) === pressed) ? null : pressed;
    own.undoable.push(ids.map((id) => [id, verdict(id)]));
    apply(
      ids.map((id) => [id, relevant]),
      () => toast(wording(ids.length, relevant), { undo }),
    );
  }

  /** For a star whose members only the server knows. What to undo is read from the reports before and after. */
  function judgeThroughCentre(id, pressed) {
    const relevant = verdict(id) === pressed ? null : pressed;
    const current = () => get(`${profilePath(profileId)}/report`).then(verdictsIn);
    inTurn(async () => {
      const before = await current();
      await send([{ doc_id: id, relevant, scope: "star" }]);
      const after = await current();
      const changed = [...new Set([...before.keys(), ...after.keys()])].filter(
        (one) => before.get(one) !== after.get(one),
      );
      changed.forEach((one) => own.pressed.set(one, relevant));
      own.undoable.push(changed.map((one) => [one, before.get(one) ?? null]));
      toast(wording(changed.length, relevant), { undo });
    });
  }

  return { verdict, judge, judgeThroughCentre, undo };
}
