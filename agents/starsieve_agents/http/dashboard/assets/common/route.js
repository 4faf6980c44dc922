// Where the reader is, kept in the address as #/page?query so that links and Back work.
import { useEffect, useState } from "../vendor/preact.js";
import { withQuery } from "./api.js";

export const link = (page, query) => withQuery(`#/${page}`, query);

export function go(page, query) {
  location.hash = link(page, query);
}

export function useRoute() {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const [page, query] = hash.slice(2).split("?");
  return { page, query: Object.fromEntries(new URLSearchParams(query)) };
}
