const MINUTES = 24 * 60;

/** Between two turns of the tide, the water follows half a cosine. */
function heightAt(turns, minute) {
  const next = turns.findIndex((turn) => turn.minute > minute);
  const [from, to] = [turns[next - 1], turns[next]];
  const share = (1 - Math.cos((Math.PI * (minute - from.minute)) / (to.minute - from.minute))) / 2;
  return from.height + share * (to.height - from.height);
}

function curveOf(year, day) {
  const turns = [-1, 0, 1].flatMap((offset) =>
    year.at((day + offset) % year.length).map((turn) => ({ ...turn, minute: turn.minute + offset * MINUTES })),
  );
  const points = [];
  for (let minute = -20; minute <= MINUTES + 20; minute += 10) {
    points.push(`${minute / 2} ${(190 - heightAt(turns, minute) * 25).toFixed(1)}`);
  }
  return `M-10 210 L${points.join(' L')} V210 Z`;
}

function itemOf({ water, minute, height }) {
  const time = new Date(minute * 60_000).toISOString().slice(11, 16);
  const item = document.createElement('li');
  item.textContent = `${water} at ${time}, ${height.toFixed(1)} m`;
  return item;
}

document.addEventListener('DOMContentLoaded', () => {
  const harbour = document.getElementById('harbour');
  let day = 171;

  function draw() {
    const year = TIDE_TABLE[harbour.value];
    document.getElementById('day').value = new Date(Date.UTC(2027, 0, 1 + day)).toUTCString().slice(5, 11);
    document.getElementById('curve').setAttribute('d', curveOf(year, day));
    document.getElementById('turns').replaceChildren(...year[day].map(itemOf));
  }

  harbour.addEventListener('change', draw);
  document.getElementById('next').addEventListener('click', () => {
    day = (day + 1) % 365;
    draw();
  });
  draw();
});
