/** What came of a request to remove runs. */
export interface Removal {
  removed: { id: string; name: string }[];
  /** `job` is as it was asked for. An `active` one has not ended. */
  skipped: { job: string; reason: 'not-found' | 'active' }[];
  /** False while the store's file may still hold their text. The server goes on until it does not. */
  isErased: boolean;
}
