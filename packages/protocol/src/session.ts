// A browser's sign-in. The page keeps it in its own storage, since a cookie would go to every port of the host.

/** In a request, the page's sessions, of which the first good one counts. In an answer, a viewer's next one. */
export const SESSION_HEADER = 'X-Scansion-Session';

/** The name in an address's fragment under which a followed link hands the page a ticket to sign in with. */
export const SIGN_IN_FRAGMENT = 'sign-in';
