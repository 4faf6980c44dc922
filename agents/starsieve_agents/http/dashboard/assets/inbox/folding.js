// Folds repeats and the further members of a star under their centre.

/**
 * Takes decisions newest first, and gives stars by their latest news. A star's lead is its centre,
 * or its earliest delivery where the centre is not among the decisions.
 */
export function fold(decisions) {
  const latest = new Map(); // an updated document is shown once
  for (const decision of decisions)
    if (!latest.has(String(decision.doc_id))) latest.set(String(decision.doc_id), decision);

  const stars = new Map();
  const homes = new Map();
  for (const decision of [...latest.values()].reverse()) {
    const centre = String(decision.star.center);
    const original = decision.duplicate_of && homes.get(decision.duplicate_of);
    const key = original ?? centre;
    homes.set(decision.id, key);
    const members = stars.get(key) ?? [];
    if (!original) stars.delete(key); // a repeat is no reason to come to the top again
    stars.set(key, [...members, decision]);
  }

  return [...stars].reverse().map(([key, all]) => {
    const lead = all.find((decision) => String(decision.doc_id) === key) ?? all[0];
    return { key, lead, others: all.filter((decision) => decision !== lead).reverse() };
  });
}
