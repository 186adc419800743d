package io.gluepublisher.schema.rules;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Set;

/**
 * The settings {@code engines}, {@code mute_warnings}, {@code strict} and {@code lake_formation}.
 *
 * @param engines empty if the setting names none
 */
public record RulePolicy(
    Set<Engine> engines,
    @JsonProperty("mute_warnings") Set<Rule> muted,
    @JsonProperty("strict") boolean isStrict,
    @JsonProperty("lake_formation") boolean hasLakeFormation) {
  /** The engines that are warned about. */
  Set<Engine> readers() {
    return engines.isEmpty() ? Set.of(Engine.values()) : engines;
  }

  /** The engines for which a publish can be refused. */
  Set<Engine> refusers() {
    return engines.isEmpty() ? Set.of(Engine.ATHENA, Engine.TRINO, Engine.SPARK) : engines;
  }

  boolean heeds(Rule rule) {
    return !muted.contains(rule.code())
        && (hasLakeFormation || rule.topic() != Rule.Topic.LAKE_FORMATION);
  }
}
