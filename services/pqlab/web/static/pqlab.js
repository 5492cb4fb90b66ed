// Every page works without this. It only asks the server for the page again, and swaps in the
// regions (`data-region`) that have changed:
//   data-live     every two seconds
//   data-pending  once, at that address, which waits for what takes long to make
//   data-follow   whenever that form changes; its value may name the only region to swap

const LIVE_MS = 2000;
const TYPING_MS = 250;
const LONGEST_ADDRESS = 4000;

let latest = 0;
let timer;

async function refresh(address, options = {}, only = "") {
  clearTimeout(timer);
  const own = ++latest;
  let response, text;
  try {
    response = await fetch(address, options);
    text = await response.text();
  } catch {
    response = null;
  }
  if (own !== latest) return;
  document.body.classList.toggle("offline", !response || response.status > 501);
  if (!response || response.status > 501) {
    timer = setTimeout(() => refresh(address, options, only), LIVE_MS);
    return;
  }
  const fresh = new DOMParser().parseFromString(text, "text/html");
  const regions = [...fresh.querySelectorAll(only ? `#${only}` : "[data-region]")];
  if (regions.length) {
    regions.forEach(swap);
    carryOn();
  } else if (response.redirected) {
    location.reload(); // the session has ended
  } else {
    document.querySelector("main").replaceWith(fresh.querySelector("main") ?? text);
  }
}

function swap(fresh) {
  const old = document.getElementById(fresh.id);
  if (!old || old.isEqualNode(fresh)) return;
  if (fresh.dataset.announce !== old.dataset.announce) announce(fresh.dataset.announce);
  const focused = old.contains(document.activeElement) && document.activeElement;
  const ticked = [...old.querySelectorAll(":checked[id]")];
  old.replaceWith(fresh);
  for (const box of ticked) document.getElementById(box.id)?.setAttribute("checked", "");
  if (focused)
    (document.getElementById(focused.id) ?? document.querySelector("main")).focus({
      preventScroll: true,
    });
}

function announce(text) {
  document.getElementById("announcer").textContent = text ?? "";
}

function carryOn() {
  const pending = document.querySelector("[data-pending]");
  if (pending) {
    refresh(pending.dataset.pending);
  } else if (document.querySelector("[data-live]")) {
    // A hidden tab asks nothing of a machine that may be measuring.
    timer = setTimeout(() => (document.hidden ? carryOn() : refresh(location.href)), LIVE_MS);
  }
}

function follow(form) {
  const fields = [...new FormData(form)];
  const shared = fields.filter(([name, value]) => name !== "csrf" && (value || name === "yaml"));
  const address = `${form.getAttribute("action")}?${new URLSearchParams(shared)}`.replace(
    /\?$/,
    "",
  );
  if (address.length <= LONGEST_ADDRESS) history.replaceState(null, "", address);
  if (form.getAttribute("method") === "post") {
    refresh(form.getAttribute("action"), { method: "POST", body: new URLSearchParams(fields) });
  } else {
    refresh(address, {}, form.dataset.follow);
  }
}

function showPicked() {
  for (const picker of document.querySelectorAll(".picker")) {
    const names = [...picker.querySelectorAll(":checked")].map((box) => box.value);
    picker.querySelector(".picked").textContent = names.length ? `: ${names.join(", ")}` : "";
  }
}

async function copy(button) {
  const text = button.closest(".code").querySelector("pre");
  getSelection().selectAllChildren(text);
  // A page that came over plain HTTP from another machine has no clipboard.
  const copied = await navigator.clipboard?.writeText(text.textContent).then(
    () => true,
    () => false,
  );
  button.textContent = copied ? "Copied" : "Selected";
  announce(button.textContent);
}

document.addEventListener("input", ({ target }) => {
  if (!target.form?.hasAttribute("data-follow")) return;
  showPicked();
  latest++; // an answer on its way is out of date
  clearTimeout(timer);
  const form = target.form;
  timer = setTimeout(() => follow(form), TYPING_MS);
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-copy]")) copy(target);
  const menu = document.querySelector(".menu[open]");
  if (menu && !menu.firstElementChild.contains(target)) menu.open = false;
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  // Enter in a field must never press Run.
  if (key === "Enter" && target.matches("[data-follow] input")) {
    event.preventDefault();
    follow(target.form);
  }
  const menu = document.querySelector(".menu[open]");
  if (menu && key === "Escape") {
    menu.open = false;
    menu.firstElementChild.focus();
  }
});

showPicked();
carryOn();
