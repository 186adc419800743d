package io.gluepublisher.bench;

import java.util.List;
import java.util.Locale;

/** Draws each workload's times as bars, all on one scale, in SVG. */
final class Chart {
  private static final int LEFT = 120;
  private static final int LONGEST = 480;
  private static final int BAR = 14;
  private static final int GROUP = 4 * BAR;
  private static final List<String> NAMES = List.of("primed", "warm", "peer");
  private static final List<String> COLOURS = List.of("#1b6ca8", "#7db8e0", "#b0b0b0");

  private Chart() {}

  static String of(List<Figures> all) {
    double most =
        all.stream().flatMap(each -> timesOf(each).stream()).max(Double::compare).orElseThrow();
    StringBuilder svg = new StringBuilder(text(10, 22, "Seconds to publish"));
    for (int n = 0; n < NAMES.size(); n++) {
      svg.append(bar(LEFT + 60 + 90 * n, 11, BAR, n, NAMES.get(n)));
    }
    int top = 44;
    for (Figures figures : all) {
      svg.append(text(10, top + 2 * BAR - 3, figures.workload()));
      for (int n = 0; n < NAMES.size(); n++) {
        double seconds = timesOf(figures).get(n);
        svg.append(
            bar(
                LEFT,
                top + n * BAR,
                Math.round(LONGEST * seconds / most),
                n,
                String.format(Locale.ROOT, "%.2f", seconds)));
      }
      top += GROUP;
    }
    return "<svg xmlns='http://www.w3.org/2000/svg' width='%s' height='%s' font-family='sans-serif' font-size='12'>\n<rect width='100%%' height='100%%' fill='white'/>\n%s</svg>\n"
        .formatted(LEFT + LONGEST + 60, top, svg);
  }

  private static List<Double> timesOf(Figures figures) {
    return List.of(figures.primed(), figures.warm(), figures.peer());
  }

  private static String bar(int x, int y, long length, int series, String label) {
    return "<rect x='%s' y='%s' width='%s' height='%s' fill='%s'/>"
            .formatted(x, y, length, BAR - 2, COLOURS.get(series))
        + text(x + length + 5, y + BAR - 4, label);
  }

  private static String text(long x, int y, String text) {
    return "<text x='%s' y='%s'>%s</text>\n".formatted(x, y, text);
  }
}
