// Keeps a large cache, and churns it.
const cache = new Array(1_000_000);
for (let turn = 0; turn < 12_000_000; turn++) cache[turn % cache.length] = { turn, value: [turn, turn] };
console.log(cache[0].turn);
