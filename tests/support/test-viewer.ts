// A client that plays a browser.
import type { Topic, ViewerFrame } from '@scansion/protocol';
import type { Socket } from 'socket.io-client';

export class TestViewer {
  readonly socket: Socket;
  readonly frames: ViewerFrame[] = [];
  /** While this is a list, acknowledgements are held back in it. */
  held: (() => void)[] | undefined;

  constructor(socket: Socket) {
    this.socket = socket;
    socket.on('frame', (frame: ViewerFrame, acknowledge: () => void) => {
      this.frames.push(frame);
      if (this.held) this.held.push(acknowledge);
      else acknowledge();
    });
  }

  watch(key: string, topic: Partial<Topic>): void {
    this.socket.emit('watch', key, topic);
  }

  /** The data, or else the error, of each update of this key so far. */
  updates<Data>(key: string): Data[] {
    const replies = this.frames.flatMap((frame) => frame.updates.filter((update) => update.key === key));
    return replies.map(({ reply }) => (reply.ok ? reply.data : reply.error) as Data);
  }
}
