package io.gluepublisher.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** {@code make bench}. The arguments are the number of runs, and any workloads' names. */
public final class Benchmark {
  private static final Path CHART = Path.of("target/benchmark.svg");

  private Benchmark() {}

  public static void main(String[] arguments) throws Exception {
    List<Workload> named = Stream.of(arguments).skip(1).map(Workload::named).toList();
    List<Figures> all = new ArrayList<>();
    System.out.println(Figures.HEADER);
    for (Workload workload : named.isEmpty() ? Workload.USUAL : named) {
      List<Figures> runs = new ArrayList<>();
      while (runs.size() < Integer.parseInt(arguments[0])) {
        try (SlowAws aws = new SlowAws()) {
          runs.add(new Trial(workload, aws).run());
        }
      }
      Figures median = Figures.medianOf(runs);
      all.add(median);
      System.out.println(median.row());
    }
    Files.writeString(CHART, Chart.of(all));
    System.out.println("\nThe chart is " + CHART);
  }
}
