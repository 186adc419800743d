package io.gluepublisher.table.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.gluepublisher.config.ColumnExclusions;
import io.gluepublisher.schema.Type;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * What Glue's column list cannot say.
 *
 * @param exactTypes the columns that Glue or the format shows as another type: the null type, a
 *     time of day, a struct with fields left out, or a narrow integer
 * @param lastSeen for columns that the latest export lacks, the time of the last one that had them
 * @param keys the partition columns of a table that has no keys in Glue
 * @param partitionsBehind the partitions' column lists have yet to follow a change of the table's
 * @param excluded what stays out, whoever publishes next
 */
public record ColumnState(
    Map<String, Type> exactTypes,
    Map<String, Instant> lastSeen,
    List<String> keys,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean partitionsBehind,
    @JsonUnwrapped(prefix = "excluded_") ColumnExclusions.Remembered excluded) {
  public static final ColumnState NONE =
      new ColumnState(Map.of(), Map.of(), List.of(), false, ColumnExclusions.Remembered.NONE);
}
