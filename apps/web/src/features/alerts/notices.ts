// The system's notifications, for those who ask for them.
import { useLocalStorage } from '@mantine/hooks';
import type { News } from '@scansion/protocol';

/** A browser offers them only over https and on localhost. */
export const CAN_NOTIFY = window.isSecureContext && 'Notification' in window;

export function useWantsNotices() {
  return useLocalStorage({ key: 'scansion-notify', defaultValue: false, getInitialValueInEffect: false });
}

export function notify({ job, name, text }: News, onClick: () => void): void {
  if (!CAN_NOTIFY || Notification.permission !== 'granted') return;
  try {
    // The tag makes one notice of those from several tabs, and of a job's successive ones.
    const notice = new Notification(name, { body: text, tag: `scansion-${job}` });
    notice.onclick = () => {
      window.focus();
      notice.close();
      onClick();
    };
  } catch {
    // A phone's browser has the class, but lets only a service worker use it. The badge still shows.
  }
}
