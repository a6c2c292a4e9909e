// The nested masks of one cut, read from its level image: at β the mask is {level < β}.

export class Chain {
  /** `values` are the levels in rows of `width`; only breakpoints within `range` are counted. */
  constructor({ values, width }, range) {
    Object.assign(this, { values, width, height: values.length / width, range });
    const [low, high] = range;
    const cells = cellsByLevel(values);
    const levels = Float32Array.from(cells.keys()).sort();
    this.breakpoints = levels.filter((level) => low <= level && level < high);

    // shares[k] is the part of the picture in the mask once k breakpoints are passed.
    let area = levels.reduce((sum, level) => sum + (level < low ? cells.get(level) : 0), 0);
    const areas = [area, ...Array.from(this.breakpoints, (level) => (area += cells.get(level)))];
    this.shares = areas.map((count) => count / values.length);
  }

  /** The number of breakpoints below β. */
  passed(beta) {
    return this.breakpoints.findLastIndex((level) => level < beta) + 1;
  }

  /** The shortest decimal that has `count` breakpoints below it, since it goes in a command. */
  betaAfter(count) {
    const above = this.breakpoints[count - 1] ?? this.range[0];
    const below = this.breakpoints[count] ?? this.range[1];
    if (above < 0 && 0 <= below) return 0;
    for (let digits = 1; digits < 17; digits++) {
      const beta = Number(((above + below) / 2).toPrecision(digits));
      if (above < beta && beta < below) return beta;
    }
    return below;
  }

  /** The mask at β, as the places y·(width + 1) + x where it changes along its rows. */
  maskAt(beta) {
    const { values, width, height } = this;
    const crossings = [];
    for (let y = 0; y < height; y++) {
      let inside = false;
      for (let x = 0; x < width; x++) {
        if (values[y * width + x] < beta === inside) continue;
        inside = !inside;
        crossings.push(y * (width + 1) + x);
      }
      if (inside) crossings.push(y * (width + 1) + width);
    }
    return { crossings, width, height };
  }
}

function cellsByLevel(values) {
  const cells = new Map();
  for (let start = 0, end = 1; end <= values.length; end++) {
    if (end < values.length && values[end] === values[start]) continue;
    cells.set(values[start], (cells.get(values[start]) ?? 0) + end - start);
    start = end;
  }
  return cells;
}
