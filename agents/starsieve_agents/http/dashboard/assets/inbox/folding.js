// Folds the tellings of one story under its first. The server holds the rule, which digests follow too.
import { post } from "../common/api.js";

/** Takes decisions newest first. Without the server's answer, each stands alone: nothing is hidden. */
async function firstTellings(decisions) {
  const oldestFirst = decisions.toReversed().map((decision) => ({ ...decision, meta: null, source: null }));
  const firsts = decisions.length > 1 ? await post("api/folds", oldestFirst).catch(() => []) : [];
  return oldestFirst.map((decision, index) => [firsts[index] ?? decision.id, decision]);
}

/** Gives the list its `stories`, ordered by their latest news. */
export async function folded(list) {
  const stories = new Map();
  for (const [first, decision] of await firstTellings(list.shown)) {
    const tellings = stories.get(first) ?? new Map();
    tellings.set(String(decision.doc_id), decision); // an updated document is shown once
    if (!decision.duplicate_of) stories.delete(first); // a repeat is no reason to come to the top again
    stories.set(first, tellings);
  }
  const shaped = [...stories].reverse().map(([key, tellings]) => {
    const [lead, ...others] = tellings.values();
    return { key, lead, others: others.reverse() };
  });
  return { ...list, stories: shaped };
}
