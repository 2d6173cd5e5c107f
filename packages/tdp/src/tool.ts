import type { TdpRequest } from '@scansion/protocol';
import { Session, type TdpResult, type ToolHost } from './session.ts';
import type { AttributeListener } from './space.ts';

/** A tool's end of TDP. */
export interface Tool {
  request(request: TdpRequest): Promise<TdpResult>;
  /** Called for each attribute that the tool subscribed to. */
  onAttribute: AttributeListener;
  close(): void;
}

/** For a tool that lives in the starter's own process. */
export function connectInProcess(host: ToolHost): Tool {
  const session = new Session(host, (name, value) => tool.onAttribute(name, value));
  const tool: Tool = {
    request: (request) => session.handle(request),
    onAttribute: () => {},
    close: () => session.close(),
  };
  return tool;
}
