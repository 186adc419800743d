package io.gluepublisher.table.state;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.time.Duration;
import java.time.Instant;

/** One run's sole right to change a table's partitions. */
public record Lease(
    @JsonSetter(nulls = Nulls.FAIL) String owner, @JsonSetter(nulls = Nulls.FAIL) Instant until) {
  /**
   * No run takes a lease for more than a minute or so, so one that ends far later is from a wrong
   * clock.
   */
  public boolean isLiveAt(Instant now) {
    return until.isAfter(now) && until.isBefore(now.plus(Duration.ofHours(1)));
  }
}
