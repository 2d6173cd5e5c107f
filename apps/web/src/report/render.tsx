// A job's report: one HTML file with no script, which the server draws. Whatever it shares with the dashboard must
// render with no provider, router or socket.
import '../app/global.css';
import './report.css';
import './charts.css';
import type { ReportData, SweepReportData } from '@scansion/protocol';
import { renderToStaticMarkup } from 'react-dom/server';
import logo from '../ui/logo.svg';
import { Report, SweepReport } from './Report.tsx';

/** The styles of everything that is imported here. The build puts them in. */
declare const REPORT_STYLES: string;

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; font-src data:; img-src data:";

/** With no script to choose a theme, the reader's system does. Paper is always light. */
const followSystemTheme = (styles: string) =>
  styles.replace(
    /:root\[data-mantine-color-scheme="?dark"?\](\{[^}]*\})/g,
    '@media screen and (prefers-color-scheme:dark){:root$1}',
  );

export function renderReport(data: ReportData | SweepReportData): string {
  const page = (
    <html lang="en">
      <head>
        <meta charSet="utf-8" />
        <meta httpEquiv="Content-Security-Policy" content={POLICY} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${('sweep' in data ? data.sweep : data.job).name} · Scansion report`}</title>
        <link rel="icon" href={logo} />
        <style>{followSystemTheme(REPORT_STYLES)}</style>
      </head>
      <body>{'sweep' in data ? <SweepReport {...data} /> : <Report {...data} />}</body>
    </html>
  );
  return `<!doctype html>${renderToStaticMarkup(page)}\n`;
}
