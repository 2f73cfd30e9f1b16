exports.clamp = (x, lo, hi) => (x < lo ? lo : x > hi ? hi : x);
