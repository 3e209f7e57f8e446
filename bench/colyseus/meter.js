/** Tells the parent that this process is ready, and answers each "read" with its running totals. */
export function serveReadings(ready, counters) {
  process.on("disconnect", () => process.exit());
  process.on("message", (message) => {
    if (message !== "read") return;
    const { user, system } = process.cpuUsage();
    process.send({
      seconds: performance.now() / 1000,
      cpuSeconds: (user + system) / 1e6,
      rssMB: process.memoryUsage.rss() / 1e6,
      ...counters,
    });
  });
  process.send(ready);
}
