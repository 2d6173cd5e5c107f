/** Calls a server's API. A route is a method and a path, as in `POST /jobs`. */
export abstract class Client {
  abstract readonly url: string;
  /** The operator's. */
  abstract readonly token: string;

  request(route: string, body?: unknown, token = this.token, signal?: AbortSignal): Promise<Response> {
    const [method, path] = route.split(/ (.*)/s);
    const headers = { authorization: `Bearer ${token}` };
    return fetch(`${this.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body), signal });
  }

  async call<Body = { error: { code: string; message: string } }>(route: string, body?: unknown, token?: string) {
    const response = await this.request(route, body, token);
    return { status: response.status, body: (await response.json()) as Body };
  }

  /** A refusal is an answer too, so that a test can ask for a job until it is there. */
  async get<Body>(path: string): Promise<Body> {
    return (await this.call<Body>(`GET ${path}`)).body;
  }

  async post<Body>(path: string, body?: object): Promise<Body> {
    return (await this.call<Body>(`POST ${path}`, body)).body;
  }
}
