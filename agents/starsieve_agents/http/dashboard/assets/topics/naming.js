// A topic's name and colour, the same in every view.

export const nameOf = (topic, words = 4) =>
  topic.other ? "Other" : topic.keywords.slice(0, words).join(", ") || `Topic ${topic.number}`;

const GOLDEN_ANGLE = 137.508; // keeps the hues of any few numbers apart
const SHADES = [0, 0.11, -0.11]; // numbers that are 5, 8 or 13 apart come close in hue, and so differ in shade

export const hueOf = ({ number, other }) => ({
  "--hue": (130 + number * GOLDEN_ANGLE) % 360,
  "--chroma": other ? 0.01 : 0.14,
  "--shade": SHADES[number % SHADES.length],
});

/** Class names for a shape, given the topic that is highlighted, if any. */
export const emphasis = (number, lit) => ({ lit: number === lit, dimmed: lit != null && number !== lit });
