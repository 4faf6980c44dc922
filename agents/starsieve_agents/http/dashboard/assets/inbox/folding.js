// Folds the tellings of one story under its first. A star alone is not enough: it may hold a whole subject.

const FEWEST_WORDS = 4; // a shorter headline fits many stories

const wordsOf = (title) => new Set(title?.toLowerCase().match(/[\p{L}\p{N}]+/gu));

/** One headline has every word of the other, as a correction's or an update's has. */
function retells(one, other) {
  const [shorter, longer] = [wordsOf(one.title), wordsOf(other.title)].sort((a, b) => a.size - b.size);
  return shorter.size >= Math.max(FEWEST_WORDS, 0.7 * longer.size) && [...shorter].every((word) => longer.has(word));
}

/** Takes decisions newest first, and gives stories by their latest news. */
export function fold(decisions) {
  const homes = new Map(); // by a decision's id, and by its profile and document
  const stars = new Map();
  const stories = new Set();
  for (const decision of decisions.toReversed()) {
    const [document, star] = [decision.doc_id, decision.star.center].map((id) => `${decision.profile_id}\n${id}`);
    if (!stars.has(star)) stars.set(star, []);
    let story =
      homes.get(document) ??
      homes.get(decision.duplicate_of) ??
      stars.get(star).find(({ tellings }) => retells([...tellings.values()][0], decision));
    if (!story) stars.get(star).push((story = { key: document, tellings: new Map() }));
    story.tellings.set(document, decision); // an updated document is shown once
    for (const name of [document, decision.id, decision.duplicate_of]) if (name) homes.set(name, story);
    if (!decision.duplicate_of) stories.delete(story); // a repeat is no reason to come to the top again
    stories.add(story);
  }
  return [...stories].reverse().map(({ key, tellings }) => {
    const [lead, ...others] = tellings.values();
    return { key, lead, others: others.reverse() };
  });
}
