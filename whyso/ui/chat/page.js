// The body of a function that Gradio calls with `server` and `upload`. It decides nothing: a form
// or a button names an action of actions.py, and each part of the reply replaces the element that
// has its id.

const MS_BETWEEN_LOOKS = 300;
const MS_BETWEEN_TRIES = 1500;
const MS_TO_REPLY = 60000;
const MS_OF_A_TOAST = 6000;
const WATCHED = '[data-watch]:not(dialog:not([open]))'; // the parts that show running work

const byId = (id) => document.getElementById(id);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const wide = matchMedia('(min-width: 900px)');
const tab = Math.random().toString(36).slice(2);
const opened = Object.fromEntries(new URLSearchParams(location.search));
let { conversation = '', answer: linked = '' } = opened;

// Requests

let requests = Promise.resolve();

// One at a time, so that an old reply never covers a newer one. It resolves to whether it worked.
function send(fields) {
  requests = requests.then(() => perform(fields)).catch(console.error);
  return requests;
}

async function perform(fields) {
  const asked = server.act({ ...fields, tab, conversation, linked }).catch(() => null);
  const reply = await Promise.race([asked, pause(MS_TO_REPLY)]);
  await showConnection(reply);
  if (reply?.failure) toast(reply.failure);
  if (!fields.view || byId(fields.view).matches(WATCHED)) reply?.parts?.forEach(show);
  return Boolean(reply?.parts);
}

async function showConnection(reply) {
  const banner = byId('connection');
  const login = reply ? { ok: true } : await fetch('gradio_api/login_check').catch(() => ({}));
  if (login.ok) {
    banner.replaceChildren();
    return reply || toast('The server could not do that. Its log may say why.');
  }
  if (login.status !== 401) {
    banner.replaceChildren('The server cannot be reached. Saved answers are safe.');
  } else if (!banner.querySelector('a')) {
    const link = Object.assign(document.createElement('a'), { href: location.href });
    link.append('Sign in again');
    banner.replaceChildren('Your login has expired. ', link);
  }
  if (document.querySelector('dialog[open]')) toast(banner.textContent); // It covers the banner.
}

async function keepWatching() {
  for (;;) {
    let worked = true;
    for (const part of document.querySelectorAll(WATCHED)) {
      worked &&= await send({ action: 'watch', view: part.id, seen: part.dataset.watch });
    }
    const isStale = byId('connection').firstChild || !byId('transcript').firstChild;
    if (worked && isStale) worked = await send({ action: 'arrive' });
    await pause(worked ? MS_BETWEEN_LOOKS : MS_BETWEEN_TRIES);
  }
}

// Showing a reply

function show(html) {
  const template = Object.assign(document.createElement('template'), { innerHTML: html });
  const fresh = template.content.firstChild;
  const part = byId(fresh.id);
  if (fresh.id === 'toast') return copyOrSay(fresh);
  if (fresh.id === 'narrowing') return showChoices(part, fresh);
  if (fresh.id === 'correcting') part.replaceChildren();
  const [turns, top] = [part.querySelectorAll('.turn').length, topOfQuote(part)];
  patch(part, fresh);
  if (part.id === 'transcript') showTranscript(part, turns);
  if (part.localName === 'dialog') showDialog(part, top);
}

// It changes only what differs, so that the focus, a selection and what is unfolded all stay.
function patch(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (shown.nodeName !== fresh.nodeName || !shown.attributes) return shown.replaceWith(fresh);
  for (const name of shown.getAttributeNames()) {
    if (name !== 'open' && !fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) shown.setAttribute(name, value);
  const [old, children] = [[...shown.childNodes], [...fresh.childNodes]];
  children.forEach((child, place) => (old[place] ? patch(old[place], child) : shown.append(child)));
  old.slice(children.length).forEach((child) => child.remove());
}

function showChoices(select, fresh) {
  const chosen = select.value;
  patch(select, fresh);
  select.value = [...select.options].some((option) => option.value === chosen) ? chosen : '';
}

// The address names what is shown, so that a reload comes back to it.
function showTranscript(transcript, turnsBefore) {
  const was = conversation;
  ({ conversation = '', linked = '' } = transcript.dataset);
  const query = new URLSearchParams();
  if (linked) query.set('answer', linked);
  if (conversation) query.set('conversation', conversation);
  if (opened.__theme) query.set('__theme', opened.__theme);
  history.replaceState(null, '', query.size ? `?${query}` : location.pathname);
  const turns = [...transcript.querySelectorAll('.turn')];
  if (turns.length > 1 && (turns.length > turnsBefore || was !== conversation)) {
    turns.at(-1).scrollIntoView({ block: 'start' });
  }
}

// A modal dialog takes the focus, closes on Escape, and gives the focus back.
function showDialog(dialog, topBefore) {
  if (!dialog.firstChild) return dialog.close();
  const author = dialog.querySelector('[name=author]');
  if (author) author.value = localStorage.whysoAuthor ?? '';
  if (!dialog.open) dialog.showModal();
  if (author) dialog.querySelector('[name=question]:invalid, textarea').focus();
  if (!document.activeElement.closest('dialog')) dialog.querySelector('button').focus();
  // The thread's decision comes later than its posts, and must not push the quote out of sight.
  if (topBefore === undefined) dialog.querySelector('.here')?.scrollIntoView({ block: 'center' });
  else dialog.scrollBy(0, topOfQuote(dialog) - topBefore);
}

const topOfQuote = (part) => part.querySelector('.here')?.getBoundingClientRect().top;

function copyOrSay(message) {
  const { copy: text } = message.dataset;
  return text === undefined ? toast(message.textContent) : copy(JSON.parse(text), message.textContent);
}

// Over plain HTTP, a browser gives a script no clipboard.
async function copy(text, said) {
  try {
    await navigator.clipboard.writeText(text);
    toast(said);
  } catch {
    const dialog = byId('correcting');
    const box = Object.assign(document.createElement('textarea'), { value: text, rows: 12 });
    dialog.className = 'form';
    dialog.replaceChildren('Copy this, then press Escape.', box);
    dialog.showModal();
    box.select();
  }
}

let toastTimer;
function toast(text) {
  const box = byId('toast');
  box.hidePopover(); // Shown anew, it lies above any dialog.
  box.textContent = text;
  box.showPopover();
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.hidePopover(), MS_OF_A_TOAST);
}

// What a visitor does

document.addEventListener('submit', async (event) => {
  const form = event.target;
  if (!form.dataset.action) return;
  event.preventDefault();
  const once = [...form.querySelectorAll('[data-sent-once]')];
  const fields = { ...Object.fromEntries(new FormData(form)), ...form.dataset };
  const sending = JSON.stringify(fields);
  if (form.sending === sending) return; // a double click
  form.sending = sending;
  form.ariaBusy = 'true';
  const typed = once.map((field) => field.value);
  if (fields.author) localStorage.whysoAuthor = fields.author;
  if (fields.files) fields.files = await Promise.all([...form.files.files].map(uploaded));
  // What was typed is kept until the server has it, and so is what has been typed since.
  if (await send(fields)) {
    once.filter((field, place) => field.value === typed[place]).forEach((field) => (field.value = ''));
  }
  form.sending = form.ariaBusy = null;
});

// A file that fails has no path, and the server names it.
async function uploaded(file) {
  const { path } = await upload(file).catch(() => ({ path: '' }));
  return { name: file.name, path };
}

document.addEventListener('click', (event) => {
  const { target } = event;
  if (target.matches('dialog.drawer') || target.closest('[data-close]')) {
    return target.closest('dialog').close();
  }
  if (event.detail > 1 && target.closest('.whyso button')) return event.preventDefault();
  const link = target.closest('[data-link]');
  if (link) return copy(new URL(link.dataset.link, location).href, 'Copied the link.');
  const control = target.closest('[data-action]:not(form)');
  if (!control || (control.matches('.sentence') && !getSelection().isCollapsed)) return;
  if (control.dataset.confirm && !confirm(control.dataset.confirm)) return;
  const question = control.closest('[data-question]')?.dataset.question;
  if (control.dataset.action === 'open_thread') byId('pane').replaceChildren();
  if (control.closest('#conversations') && !wide.matches) byId('conversations').open = false;
  const choices = Object.fromEntries(new FormData(control.form ?? undefined));
  send({ ...choices, question, ...control.dataset });
});

document.addEventListener('keydown', (event) => {
  if (event.target.matches('.sentence') && ['Enter', ' '].includes(event.key)) {
    event.preventDefault();
    event.target.click();
  }
});

// A question that was typed outlasts signing in again.
addEventListener('pagehide', () => (sessionStorage.whysoDraft = byId('asking').question.value));

document.addEventListener('tabshown', ({ target }) => {
  const { dataset } = target.querySelector('.tab');
  const action = dataset.first ?? dataset.each;
  delete dataset.first;
  if (action) send({ action });
});

// The start

(async () => {
  while (!byId('asking')) await pause(20); // Gradio draws the tabs later.
  byId('conversations').open = wide.matches;
  byId('asking').question.value ||= sessionStorage.whysoDraft ?? '';
  keepWatching();
})();
