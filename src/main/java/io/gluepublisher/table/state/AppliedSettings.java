package io.gluepublisher.table.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The settings that a table was last published under, where they decide its rows or columns. A
 * replay under other settings is compared in full.
 *
 * @param digest null if they all have their defaults
 * @param outdated how many of the oldest {@link TableOrder#applied} exports had other settings
 */
public record AppliedSettings(
    @Nullable UUID digest, @JsonInclude(JsonInclude.Include.NON_DEFAULT) int outdated) {

  /** The same, once the list of applied exports has changed. Null if there is nothing to store. */
  @Nullable AppliedSettings following(List<UUID> before, List<UUID> after) {
    List<UUID> earlier = before.subList(0, Math.min(outdated, before.size()));
    int left = (int) after.stream().takeWhile(earlier::contains).count();
    return digest == null && left == 0 ? null : new AppliedSettings(digest, left);
  }
}
