const [form] = document.forms;
const { next } = form.elements;

// The part of a link after # names the page that it leads to, and never reaches the server by itself.
function keepTarget() {
  if (location.hash) next.value = next.value.split("#")[0] + location.hash;
  for (const link of document.links) link.search = new URLSearchParams({ next: next.value });
}
keepTarget();
addEventListener("hashchange", keepTarget);

// A link from another site comes without the cookie. This page's own requests carry it.
if (!form.querySelector(".problem") && (await fetch(new URL("api/info", form.action))).ok) form.submit();
