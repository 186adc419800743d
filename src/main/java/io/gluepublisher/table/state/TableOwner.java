package io.gluepublisher.table.state;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.gluepublisher.source.export.SourceTable;
import org.jspecify.annotations.Nullable;

/**
 * Whose table it is.
 *
 * @param route null unless it was last published under a routes file
 */
public record TableOwner(
    @JsonSetter(nulls = Nulls.FAIL) SourceTable source, @Nullable RouteName route) {
  /** A route, and the file that has it. */
  public record RouteName(
      @JsonSetter(nulls = Nulls.FAIL) String file, @JsonSetter(nulls = Nulls.FAIL) String name) {}
}
