package io.gluepublisher.bench;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** One workload's medians. Times are in seconds. */
record Figures(
    String workload,
    double cold,
    double primed,
    double warm,
    double peer,
    long calls,
    long megabytes) {
  static final String HEADER =
      "| Workload | Cold | Primed | Warm | Peer | Peer / primed | Peer / warm | Calls | Peak memory |\n|---|---|---|---|---|---|---|---|---|";

  static Figures medianOf(List<Figures> runs) {
    Function<ToDoubleFunction<Figures>, Double> median =
        figure -> runs.stream().mapToDouble(figure).sorted().toArray()[runs.size() / 2];
    return new Figures(
        runs.get(0).workload,
        median.apply(Figures::cold),
        median.apply(Figures::primed),
        median.apply(Figures::warm),
        median.apply(Figures::peer),
        median.apply(Figures::calls).longValue(),
        median.apply(Figures::megabytes).longValue());
  }

  String row() {
    return String.format(
        Locale.ROOT,
        "| `%s` | %.2f s | %.2f s | %.2f s | %.2f s | %.1f | %.1f | %,d | %s |",
        workload,
        cold,
        primed,
        warm,
        peer,
        peer / primed,
        peer / warm,
        calls,
        megabytes == 0 ? "" : megabytes + " MB");
  }
}
