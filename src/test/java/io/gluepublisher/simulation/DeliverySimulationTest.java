package io.gluepublisher.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/**
 * Runs the real handler through seeded histories of shuffled, repeated and crashing deliveries,
 * with rollbacks, prunes and engines' commits. The table must end as an in-order model has it,
 * which shares no code with the product. The SDK's HTTP client, {@code reset}, {@code force},
 * takeovers and histories of over 50 exports are left to other tests.
 *
 * <p>Run more with {@code -Dhistories=100000}, or one again with {@code -Dseed=N -Dhistories=1}. A
 * tenth of the histories run on real threads, where a failure may not repeat.
 */
class DeliverySimulationTest {
  private static final long FIRST_SEED = Long.getLong("seed", 0);
  private static final int HISTORIES = Integer.getInteger("histories", 2000);

  @Test
  void hiveAndSymlinkTablesEndAsInOrderDeliveryWouldLeaveThem() {
    simulate(HISTORIES, List.of("hive", "symlink"));
  }

  @Test
  void icebergTablesEndAsInOrderDeliveryWouldLeaveThem() {
    simulate(Math.max(1, HISTORIES / 10), List.of("iceberg"));
  }

  private static void simulate(int histories, List<String> formats) {
    Map<String, Integer> faultCounts = new TreeMap<>();
    // A long run goes on, so that it finds every fault in one go.
    List<String> failures = new ArrayList<>();
    for (long seed = FIRST_SEED; seed < FIRST_SEED + histories; seed++) {
      try {
        new Simulation(seed, formats, faultCounts).run();
      } catch (AssertionError | RuntimeException e) {
        failures.add("The history with seed " + seed + " failed: " + e.getMessage());
        System.out.println(failures.get(failures.size() - 1));
      }
    }
    assertThat(failures).isEmpty();
    System.out.println(
        histories + " histories of " + formats + " converged, through " + faultCounts);
  }
}
