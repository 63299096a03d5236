import { screenEmulationMetrics, userAgents } from 'lighthouse/core/config/constants.js';
import { emulate } from 'lighthouse/core/lib/emulation.js';
import type { CDPSession } from 'puppeteer-core';

export interface Device {
  name: 'desktop' | 'phone' | 'lighthouse';
  form: 'mobile' | 'desktop';
  /** Whether the page's viewport tag counts. Without that, a page is laid out at the screen's width with or without one. */
  obeysViewport: boolean;
}

/** Common devices that share no mark with Lighthouse's, and fall between the same usual breakpoints. */
const ORDINARY = {
  mobile: { width: 393, height: 852, deviceScaleFactor: 2, system: 'Linux; Android 10; K', platform: 'Android' },
  desktop: {
    width: 1366,
    height: 768,
    deviceScaleFactor: 1,
    system: 'Windows NT 10.0; Win64; x64',
    platform: 'Windows',
  },
};

type Screen = Record<'width' | 'height' | 'deviceScaleFactor', number>;

export const screenOf = ({ name, form }: Device) =>
  (name === 'lighthouse' ? screenEmulationMetrics : ORDINARY)[form] as Screen;

export async function becomeDevice(session: CDPSession, device: Device) {
  const { form } = device;
  const mobile = form === 'mobile';
  const { width, height, deviceScaleFactor } = screenOf(device);
  await session.send('Emulation.setDeviceMetricsOverride', {
    width,
    height,
    deviceScaleFactor,
    mobile: mobile && device.obeysViewport,
    ...(mobile && { screenWidth: width, screenHeight: height }),
  });
  await session.send('Emulation.setTouchEmulationEnabled', { enabled: mobile });

  if (device.name === 'lighthouse') {
    const settings = { formFactor: form, emulatedUserAgent: userAgents[form], screenEmulation: { disabled: true } };
    return emulate({ sendCommand: session.send.bind(session) } as never, settings as never);
  }
  const { system, platform } = ORDINARY[form];
  const version = /\d+/.exec((await session.send('Browser.getVersion')).product)?.[0];
  await session.send('Emulation.setUserAgentOverride', {
    userAgent: `Mozilla/5.0 (${system}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/${version}.0.0.0 ${mobile ? 'Mobile ' : ''}Safari/537.36`,
    userAgentMetadata: { platform, platformVersion: '10.0.0', architecture: '', model: '', mobile },
  });
}
