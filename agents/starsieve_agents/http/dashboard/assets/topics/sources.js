// Where the three views get their levels: a library, loose documents, or a window's clusters.
import { get, libraryPath, post, streamDocument } from "../common/api.js";
import { percent } from "../common/format.js";

const MOST_LOOSE = 20_000;
const TRENDS = { new: "warm", growing: "good", shrinking: "bad" };

function described(view, titles) {
  const topics = view.topics.map((topic) => ({
    ...topic,
    other: topic.number === 0,
    note: topic.number
      ? `Set apart by ${topic.distinctive.slice(0, 6).join(", ") || "no word"}`
      : "Documents that resemble no topic here",
  }));
  return { ...view, topics, titles };
}

/** Searches the titles. `holding(q)` gives the ids of the documents whose text has the words. */
const searching =
  (all, holding) =>
  async ({ topic, q, limit }) => {
    const words = q.toLowerCase().split(/\s+/);
    const inText = new Set(holding && q.trim() ? (await holding(q)).map(String) : []);
    const matches = (one) => inText.has(String(one.id)) || hasAll(one.title, words);
    const found = all.filter((one) => (topic ?? one.topic) === one.topic && matches(one));
    return { items: found.slice(0, limit), total: found.length };
  };

const hasAll = (text, words) => words.every((word) => text.toLowerCase().includes(word));

async function organised(documents, path, holding) {
  const { view, titles } = await post("api/topics", { documents: documents.slice(0, MOST_LOOSE), path });
  return { ...described(view, searching(titles, holding)), titlesOnly: !holding };
}

export function librarySource(name) {
  const base = libraryPath(name);
  return {
    async level(numbers) {
      const path = numbers.join(".");
      return described(await get(base, { path }), (query) => get(`${base}/titles`, { path, ...query }));
    },
    fetchText: ({ id }) => get(`${base}/document`, { id }),
  };
}

const quoted = (word) => `"${word.replaceAll('"', " ")}"`;

/** Punctuation alone is no query. */
function noneIfRefused(error) {
  if (error.status !== 400) throw error;
  return { items: [] };
}

export function decisionSource(profile, decisions) {
  const documents = decisions.map(({ doc_id, title, snippet, url }) => ({ id: doc_id, title, text: snippet, url }));
  async function holding(q) {
    const words = q.toLowerCase().split(/\s+/);
    // Each word goes as a beginning, since the reader may be in the middle of typing it.
    const query = q.replace(/\S+/g, (word) => (/^\p{L}{3,}$/u.test(word) ? `${word.toLowerCase()}*` : quoted(word)));
    const { items } = await get("api/decisions", { profile, q: query, limit: decisions.length }).catch(noneIfRefused);
    const near = documents.filter(({ title, text }) => hasAll(`${title ?? ""} ${text}`, words));
    return [...items.map(({ doc_id }) => doc_id), ...near.map(({ id }) => id)];
  }
  return {
    level: (path) => organised(documents, path, holding),
    fetchText: (item) => streamDocument({ ...item, snippet: documents.find(({ id }) => id === item.id).text }),
  };
}

function topicOf({ cluster_id, size, keywords, similar, trend, views }) {
  const shares = Object.entries(views)
    .filter(([, share]) => share >= 0.005)
    .map(([view, share]) => `${view} ${percent(share)}`);
  return {
    number: cluster_id,
    size,
    keywords,
    similar: Object.fromEntries(similar.map((other) => [other.cluster_id, other.similarity])),
    can_zoom: size >= 6,
    badge: trend in TRENDS && { text: trend, tone: TRENDS[trend] },
    note: `Held together by ${shares.join(", ")}`,
  };
}

/** The top level is MFRC's. Inside a cluster, its titles are organised by stars. */
export function windowSource(window) {
  let loaded;
  return {
    async level([cluster, ...inside]) {
      const { items } = (loaded ??= await get("api/clusters", { window }));
      const ranked = items.flatMap(({ cluster_id, doc_ids, titles, part }) =>
        doc_ids.map((id, rank) => ({ id, title: titles[rank] || String(id), topic: cluster_id, part, rank })),
      );
      const titles = ranked.sort((a, b) => a.part - b.part || a.rank - b.rank);
      if (cluster !== undefined) {
        const members = titles.filter(({ topic }) => topic === cluster).map(({ id, title }) => ({ id, title }));
        return { ...(await organised(members, inside)), path: [cluster, ...inside] };
      }
      const topics = items
        .filter(({ part }) => part === 1)
        .map(topicOf)
        .sort((a, b) => b.size - a.size);
      return {
        path: [],
        size: titles.length,
        keywords: topics.map(({ keywords }) => keywords[0]),
        topics,
        titles: searching(titles),
        titlesOnly: true,
      };
    },
    fetchText: streamDocument,
  };
}
