import { describe, expect, test } from 'vitest';
import { maskCommand, maskFormatted, maskSpec, maskText, secretsIn } from './secrets.ts';
import { formatCommand } from './units.ts';

/** Words are parted by two spaces. `§` stands for the secret. */
const SECRET_COMMANDS = [
  'tool  --password=§  in.dat',
  'tool  --token  §  in.dat',
  'tool  -password  §',
  'tool  --db-pass  §  --api-key  §  --clientSecret=§',
  'env  API_KEY=§  PGPASSWORD=§  AWS_SECRET_ACCESS_KEY=§  SECRET_KEY_BASE=§  GITHUB_TOKEN_2=§  OPENAI_KEY=§  make',
  'java  -Djavax.net.ssl.keyStorePassword=§  -jar  a.jar',
  'docker  run  -e  MYSQL_PWD=§  --env=TOKEN=§  image',
  'tool  --key  §  --otp  §  DBPASS=§',
  'curl  -H  Authorization: Bearer §  -H  X-Api-Key: §  https://host/',
  'curl  -u  me:§  https://host/',
  'mysql  -u  me  -p§  shop',
  'sshpass  -p  §  ssh  -p  22  host',
  'docker  login  -u  me  -p  §',
  'redis-cli  -a  §  ping',
  'openssl  enc  -passin  pass:§',
  'env  API_KEYS=§  JWT=§  DBPWD=§  ENCRYPTIONKEY=§  redis-server  --requirepass  §',
  'make  TOKEN?=§',
  'mpiexec  -genv  API_KEY  §  ./solve',
  'lftp  -u  me,§  host',
  'aws  configure  set  aws_secret_access_key  §',
];
const SECRET_TEXTS = [
  'git clone https://me:§@host/repo.git',
  'psql postgres://me:§@db:5432/shop redis://:§@cache',
  'curl https://host/a?page=2&access_token=§&size=5',
  'API_KEY=§ ./run --token § in.dat; echo done',
  'export TOKEN="§" && tool --password \'§\' | wc',
  'env "DB_PASSWORD=§" tool',
  'tool --token \\\n  § in.dat',
  "ssh host 'tool --token §' && echo 'done'",
  'sh -c "tool --password \\"§\\" in.dat"',
  'curl -H "Authorization: token §" -u \'me:§\' host',
  'post {"user":"me","password":"§","size":5}',
  "connect(user='me', password='§')",
  "password = '§'",
  'run(["tool", "--token", "§", "in.dat"])',
  'open Server=db;Password=§;Database=shop',
  'os.environ["API_KEY"] = "§"',
  'password <- "§"',
  'setenv API_KEY §',
  "ALTER USER me WITH PASSWORD '§'",
  "CREATE USER me IDENTIFIED BY '§'",
  'migrate me:§@tcp(db:3306)/shop jdbc:oracle:thin:me/§@db',
  'npm run deploy --token §',
];
const HARMLESS = [
  'llm --max-tokens 100 --tokenizer bert --pad-token <pad> --token-budget 4096 --max_new_tokens=20',
  'sort --key 2 --key=1,1n -k 3 --key 2.3b,2.5r data',
  'ffmpeg -pass 1 -passlogfile log -keyint 25 in.mp4',
  'tool --password-file /run/pw --token-path t --password-stdin host --no-password shop',
  'tool --password --verbose --sort-key name --primary-key id --keyboard us --author me --bypass cache',
  'env PWD=/home/me PATH=/bin TOKENIZERS_PARALLELISM=false SSH_AUTH_SOCK=/tmp/a TOKEN= make',
  'curl --key client.pem -u me https://host:8443/a@b http://me@host/ docker://ubuntu:22.04@sha256:ab',
  'mysql -p shop; mkdir -p out',
  'ssh -p 22 git@host:me/token.git',
  'docker run -u 1000:1000 -p 80:80 image',
  'grep -r password src/secret token.py',
  'llm --tokens 4096 --keys a,b --new-tokens many',
  'python3 tokenize.py task-runner-with-a-long-name',
];

const fill = (text: string, secret: string) => text.replaceAll('§', () => secret);

function seeded(seed: number): (below: number) => number {
  let state = seed;
  return (below) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
}

describe('masking', () => {
  test.each(SECRET_COMMANDS)('the words of %s', (line) => {
    const words = (secret: string) => line.split('  ').map((word) => fill(word, secret));
    for (const secret of ['hunter2', 'two words', 'a;b&c|d', `it's"odd`, '$ecret', 'żółć', '12345678', 'x']) {
      expect(maskCommand(words(secret))).toEqual(words('***'));
      expect(maskFormatted(formatCommand(words(secret)))).toBe(formatCommand(words('***')));
    }
    expect(maskText(words('hunter2').join(' '))).toBe(words('***').join(' '));
  });

  test.each(SECRET_TEXTS)('the script or title %s', (text) => {
    for (const secret of ['hunter2', 'p@ss+w0rd==', 'ab/cd', 'x']) {
      expect(maskCommand(['bash', '-ec', fill(text, secret)])).toEqual(['bash', '-ec', fill(text, '***')]);
      expect(maskCommand([fill(text, secret)])).toEqual([fill(text, '***')]);
    }
    const listed = (secret: string) => formatCommand(['sh', '-c', fill(text, secret)]);
    for (const secret of ['hunter2', '***']) expect(maskFormatted(listed(secret))).toBe(listed('***'));
  });

  test.each(HARMLESS)('leaves %s', (line) => {
    expect(maskCommand(line.split(' '))).toEqual(line.split(' '));
    expect(maskText(line)).toBe(line);
  });

  test('takes all of a quoted value, and leaves the name of a variable', () => {
    expect(maskText(`a --token "x y" --password=b'c d'e TOKEN=$(echo f) KEY=g\\ h z`)).toBe(
      'a --token "***" --password=*** TOKEN=*** KEY=*** z',
    );
    expect(maskText('a --token "$TOKEN" --password=$PW')).toBe('a --token "$TOKEN" --password=$PW');
    expect(maskText('a --token "cut sho')).toBe('a --token ***');
  });

  test('knows some tokens by their form', () => {
    const tail = 'a1B2'.repeat(9);
    expect(maskCommand(['a', `ghp_${tail}`, `https://${tail}@host/`, `https://${tail}.org/`])).toEqual([
      'a',
      '***',
      'https://***@host/',
      `https://${tail}.org/`,
    ]);
  });

  test("takes a webhook's path", () => {
    expect(maskText('curl https://hooks.slack.com/services/T0/B0/x1 -d a')).toBe(
      'curl https://hooks.slack.com/services/*** -d a',
    );
  });

  test('says what it took out', () => {
    const script = 'TOKEN="b c" get https://me:d@host';
    expect(secretsIn(['env', 'API_KEY=a', 'sh', '-c', script]).sort()).toEqual(['a', 'b c', 'd']);
  });

  test("covers a job's tools", () => {
    expect(maskSpec({ name: 'a', command: ['a', '--token=x'], tools: [['b', '--token=y']] })).toEqual({
      name: 'a',
      command: ['a', '--token=***'],
      tools: [['b', '--token=***']],
    });
  });

  test('finds a secret among any harmless words, and is done after one pass', () => {
    const random = seeded(12);
    const pick = (list: string[]) => list[random(list.length)] ?? '';
    for (let round = 0; round < 2000; round++) {
      const parts = Array.from({ length: 1 + random(4) }, () => pick(random(2) ? HARMLESS : SECRET_TEXTS));
      const masked = maskText(fill(parts.join(' ; '), 'hunter2'));
      expect(masked).toBe(fill(parts.join(' ; '), '***'));
      expect(maskText(masked)).toBe(masked);
    }
  });

  // Work that grew with the square of the length would take minutes on these.
  test.each([
    'a',
    '-',
    '"',
    ' ',
    'key=/a',
    'key=1 ',
    '://a:',
    'http://',
    'eyJ',
    'a:',
    "password '",
    'token="',
    'curl -u ',
    '--key 1,',
    'aB',
  ])('gets through half a megabyte of %j', (piece) => {
    const text = piece.repeat(5e5 / piece.length);
    expect(maskCommand(['a', text, '--', '--token=x']).at(-1)).toBe('--token=***');
  });
});
