/**
 * Calls `before` ahead of each call of a method. A fault in it never reaches the caller.
 * @type {(owner: object, name: string, before: (first: never) => void) => void}
 */
function precede(owner, name, before) {
  const original = Reflect.get(owner, name);
  if (typeof original !== 'function') return;
  /** @type {ProxyHandler<() => unknown>} */
  const handler = {
    apply(target, self, args) {
      try {
        before(/** @type {never} */ (args[0]));
      } catch {}
      return Reflect.apply(target, self, args);
    },
  };
  Reflect.set(owner, name, new Proxy(original, handler));
}

module.exports = { precede };
