// What this browser keeps for this server. Where it may keep nothing, values last as long as the page.

const unsaved = new Map();

export function load(key) {
  try {
    return unsaved.get(key) ?? JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

export function save(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    unsaved.set(key, value);
  }
}
