// What `scansion import` needs. It works on any system, unlike the rest of the starter.
export { type Delivery, sendBacklog } from './uplink/backlog.ts';
export { Recording } from './uplink/recording.ts';
