// What this browser keeps for this server. Where it may keep nothing, values last as long as the page.

/** `area` is a function, because even naming a storage area can fail. */
function store(area) {
  const unsaved = new Map();
  return {
    load(key) {
      try {
        return unsaved.get(key) ?? JSON.parse(area().getItem(key));
      } catch {
        return null;
      }
    },
    save(key, value) {
      try {
        area().setItem(key, JSON.stringify(value));
      } catch {
        unsaved.set(key, value);
      }
    },
  };
}

const browser = store(() => localStorage);

export const load = browser.load;
export const save = browser.save;
/** For what outlasts a reload, but not the tab. */
export const tab = store(() => sessionStorage);
