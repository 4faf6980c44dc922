// Numbers, times and addresses as people read them.

const DAY_SECONDS = 86_400;
const whole = new Intl.NumberFormat(undefined, { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const minute = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const number = whole.format;
export const compact = short.format;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

export function duration(seconds) {
  if (seconds == null) return "–";
  if (seconds < 1) return `${Math.round(1000 * seconds)} ms`;
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${number(seconds / 3600)} h`;
}

/** As the server reads times: ISO 8601 in UTC unless it names a zone, or an epoch in any unit. */
function dateOf(time) {
  if (typeof time === "string" && !/^\d{16,}$/.test(time))
    return new Date(/:\d\d(\.\d+)?$/.test(time) && !/[+-]\d\d:\d\d$/.test(time) ? `${time}Z` : time);
  let seconds = Number(time);
  while (Math.abs(seconds) >= 1e11) seconds /= 1000;
  return new Date(1000 * seconds);
}

export const timeOfDay = (time) => clock.format(dateOf(time));

/** Labels ascending times with no more detail than tells them apart. Whole days are those of UTC, as windows' are. */
export function labelling(times) {
  const seconds = times.map((time) => dateOf(time) / 1000);
  const step = Math.min(...seconds.slice(1).map((later, index) => later - seconds[index]));
  const wholeDays = step > 0 && seconds.every((second) => second % DAY_SECONDS === 0);
  const date = (wholeDays || seconds.at(-1) - seconds[0] >= DAY_SECONDS / 2) && { month: "short", day: "numeric" };
  const time = { hour: "numeric", minute: "2-digit", second: step < 60 ? "2-digit" : undefined };
  const { format } = new Intl.DateTimeFormat(undefined, { ...date, ...(wholeDays ? { timeZone: "UTC" } : time) });
  return (moment) => format(dateOf(moment));
}

export function moment(time) {
  const date = dateOf(time);
  if (Number.isNaN(date.getTime()) || /^\d{4}-\d\d-\d\d$/.test(time)) return String(time);
  return (date.toDateString() === new Date().toDateString() ? minute : day).format(date);
}

/** The URL if it is safe to link to, and otherwise null. */
export function webUrl(text) {
  const url = URL.canParse(text) ? new URL(text) : null;
  return ["http:", "https:"].includes(url?.protocol) ? url : null;
}
