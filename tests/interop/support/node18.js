// Debian 12's Node.js is 18, which lacks two methods that the 2.6 SDK calls.
/** @type {Record<string, (this: unknown[], order?: () => number) => unknown[]>} */
const methods = {
  toReversed() {
    return [...this].reverse();
  },
  toSorted(order) {
    return [...this].sort(order);
  },
};

for (const [name, value] of Object.entries(methods)) {
  if (!(name in Array.prototype)) {
    Object.defineProperty(Array.prototype, name, { value });
  }
}
