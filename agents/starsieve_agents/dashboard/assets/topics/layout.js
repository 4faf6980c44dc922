// Where disks lie, and how a drawing is fitted to its frame.
import { forceCollide, forceLink, forceSimulation, forceX, forceY } from "../vendor/d3.js";

const GAP = 3;
const PADDING = 8;

/** A disk's area follows its size, and similar topics lie close. The same topics always give the same map. */
export function placeDisks(topics, aspect) {
  const total = topics.reduce((sum, topic) => sum + topic.size, 0);
  const disks = topics.map((topic) => ({ topic, r: 100 * Math.sqrt(topic.size / total) }));
  const pairs = disks.flatMap((source, index) =>
    disks.slice(0, index).map((target) => ({ source, target, cosine: source.topic.similar[target.topic.number] ?? 0 })));
  const closest = Math.max(1e-6, ...pairs.map((pair) => pair.cosine));
  const likeness = (pair) => pair.cosine / closest;
  const springs = forceLink(pairs)
    .distance((pair) => pair.source.r + pair.target.r + GAP + 110 * (1 - likeness(pair)) ** 2)
    .strength((pair) => (0.4 + 5 * likeness(pair) ** 2) / (disks.length + 5));
  forceSimulation(disks)
    .stop()
    .force("springs", springs)
    .force("x", forceX().strength(0.04 / aspect ** 2))
    .force("y", forceY().strength(0.1 * aspect ** 2))
    .tick(60)
    .force("collide", forceCollide((disk) => disk.r + GAP).iterations(3))
    .tick(240);
  // Forces only discourage overlap. Spreading the whole map rules it out.
  const spread = Math.max(1, ...pairs.map(({ source: a, target: b }) => (a.r + b.r + 1) / Math.hypot(a.x - b.x, a.y - b.y)));
  return disks.map((disk) => ({ ...disk, x: spread * disk.x, y: spread * disk.y }));
}

/** The scale, at most `most`, at which the circles fill the frame, and functions that give their places in it. */
export function fitted(circles, width, height, most = Infinity) {
  const [[left, right], [top, bottom]] = ["x", "y"].map((axis) => [
    Math.min(...circles.map((circle) => circle[axis] - circle.r)),
    Math.max(...circles.map((circle) => circle[axis] + circle.r)),
  ]);
  const scale = Math.max(0, Math.min(most, (width - 2 * PADDING) / (right - left), (height - 2 * PADDING) / (bottom - top)));
  return {
    scale,
    x: (circle) => width / 2 + scale * (circle.x - (left + right) / 2),
    y: (circle) => height / 2 + scale * (circle.y - (top + bottom) / 2),
  };
}
