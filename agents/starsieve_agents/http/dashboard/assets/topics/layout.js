// Where disks lie, and how a drawing is fitted to its frame.
import { forceCollide, forceLink, forceSimulation, forceY, randomLcg } from "../vendor/d3.js";

// Lengths are on a scale at which one disk of all the documents would have a radius of 100.
const GAP = 3;
const FARTHEST = 110;
const TRIES = 8;
const PADDING = 8;

/** One run of forces, from disks scattered by a seed. */
function settle(topics, aspect, seed) {
  const total = topics.reduce((sum, topic) => sum + topic.size, 0);
  const scatter = randomLcg(seed);
  const disks = topics.map((topic) => ({
    topic,
    r: 100 * Math.sqrt(topic.size / total),
    x: 300 * (scatter() - 0.5),
    y: 300 * (scatter() - 0.5),
  }));
  const pairs = disks.flatMap((source, index) =>
    disks.slice(0, index).map((target) => ({ source, target, cosine: source.topic.similar[target.topic.number] ?? 0 })),
  );
  const closest = Math.max(1e-6, ...pairs.map((pair) => pair.cosine));
  const pull = (pair) => 0.05 + (pair.cosine / closest) ** 2;
  const wanted = (pair) => pair.source.r + pair.target.r + GAP + FARTHEST * (1 - pair.cosine / closest) ** 2;
  forceSimulation(disks)
    .stop()
    .alphaDecay(0.03)
    .force(
      "springs",
      forceLink(pairs)
        .distance(wanted)
        .strength((pair) => (6 * pull(pair)) / (disks.length + 6)),
    )
    .force("flatten", forceY().strength(0.12 * (aspect - 1) + 0.01))
    .tick(50)
    .force("collide", forceCollide((disk) => disk.r + GAP).iterations(2))
    .tick(100);
  // Forces only discourage overlap. Spreading the whole map rules it out.
  const apart = ({ source, target }) => Math.hypot(source.x - target.x, source.y - target.y);
  const spread = Math.max(1, ...pairs.map((pair) => (pair.source.r + pair.target.r + 1) / apart(pair)));
  const stress = pairs.reduce((sum, pair) => sum + pull(pair) * (spread * apart(pair) - wanted(pair)) ** 2, 0);
  return { stress, disks: disks.map((disk) => ({ ...disk, x: spread * disk.x, y: spread * disk.y })) };
}

/** A disk's area follows its size, and similar topics lie close. The same topics always give the same map. */
export function placeDisks(topics, aspect) {
  const runs = Array.from({ length: topics.length > 40 ? 1 : TRIES }, (_, seed) =>
    settle(topics, aspect, seed / TRIES),
  );
  return runs.reduce((best, run) => (run.stress < best.stress ? run : best)).disks;
}

/** The scale, at most `most`, at which the circles fill the frame, and functions that give their places in it. */
export function fitted(circles, width, height, most = Infinity) {
  const [[left, right], [top, bottom]] = ["x", "y"].map((axis) => [
    Math.min(...circles.map((circle) => circle[axis] - circle.r)),
    Math.max(...circles.map((circle) => circle[axis] + circle.r)),
  ]);
  const scale = Math.max(
    0,
    Math.min(most, (width - 2 * PADDING) / (right - left), (height - 2 * PADDING) / (bottom - top)),
  );
  return {
    scale,
    x: (circle) => width / 2 + scale * (circle.x - (left + right) / 2),
    y: (circle) => height / 2 + scale * (circle.y - (top + bottom) / 2),
  };
}
