import { Button, type CSSVariablesResolver, createTheme } from '@mantine/core';

export const theme = createTheme({
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  primaryColor: 'ink',
  primaryShade: { light: 7, dark: 6 },
  colors: {
    ink: ['#f1efff', '#e0dcfb', '#c6bff7', '#b0a6f7', '#9384ee', '#7a69e6', '#6553dd', '#4f3cc9', '#4130ab', '#33258a'],
  },
  defaultRadius: 8,
  respectReducedMotion: true,
  components: {
    Button: Button.extend({ defaultProps: { fw: 560 } }),
    Tooltip: {
      defaultProps: { multiline: true, maw: 'min(320px, 92vw)', fz: '0.78rem', p: '7px 10px' },
      styles: {
        tooltip: {
          border: '1px solid var(--border-strong)',
          background: 'var(--surface)',
          boxShadow: '0 4px 14px rgb(0 0 0 / 14%)',
          color: 'var(--text)',
        },
      },
    },
    // As a `header`, it would be announced as a second banner of the page.
    ModalHeader: { defaultProps: { component: 'div' } },
  },
});

const surfaces = {
  '--mantine-color-body': 'var(--surface)',
  '--mantine-color-text': 'var(--text)',
  '--mantine-color-dimmed': 'var(--muted)',
  '--mantine-color-placeholder': 'var(--muted)',
  '--mantine-color-error': 'var(--critical)',
  '--mantine-color-anchor': 'var(--accent)',
  '--mantine-color-default': 'var(--surface)',
  '--mantine-color-default-hover': 'var(--sunken)',
  '--mantine-color-default-color': 'var(--text)',
  '--mantine-color-default-border': 'var(--border-strong)',
};

/** Points Mantine's controls at the colours of global.css. */
export const themeVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: surfaces,
  dark: {
    ...surfaces,
    '--mantine-color-dark-4': 'var(--border-strong)',
    '--mantine-color-dark-5': 'var(--border)',
    '--mantine-color-dark-6': 'var(--sunken)',
    '--mantine-color-dark-8': 'var(--page)',
  },
});
