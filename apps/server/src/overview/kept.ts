/** A value that is costly to get. It is got again only once it is dropped, and callers meanwhile share one attempt. */
export class Kept<Value> {
  readonly #get: () => Promise<Value>;
  #value: Promise<Value> | undefined;

  constructor(get: () => Promise<Value>) {
    this.#get = get;
  }

  get value(): Promise<Value> {
    this.#value ??= this.#get().catch((error) => {
      this.drop();
      throw error;
    });
    return this.#value;
  }

  drop(): void {
    this.#value = undefined;
  }
}
