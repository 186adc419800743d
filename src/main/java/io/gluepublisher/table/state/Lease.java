package io.gluepublisher.table.state;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.time.Instant;

/** One run's sole right to change a table's partitions. */
public record Lease(
    @JsonSetter(nulls = Nulls.FAIL) String owner, @JsonSetter(nulls = Nulls.FAIL) Instant until) {}
