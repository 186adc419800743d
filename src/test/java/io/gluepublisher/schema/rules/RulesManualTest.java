package io.gluepublisher.schema.rules;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.schema.TableFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Rewrite the manual's tables with {@code -DupdateManual=true}. */
class RulesManualTest {
  private static final Path PAGE = Path.of("docs/errors.md");
  private static final String FIRST_HEADING = "### Columns\n";
  private static final RulePolicy DEFAULTS = new RulePolicy(Set.of(), Set.of(), false, true);

  @Test
  void theManualsTablesAreTheCodesTable() throws IOException {
    String tables =
        String.join(
            "\n",
            table("Columns", Rule.Topic.COLUMNS),
            table("Keys", Rule.Topic.KEYS),
            table("Files", Rule.Topic.FILES),
            table("Tables", Rule.Topic.TABLE),
            table("With lake_formation", Rule.Topic.LAKE_FORMATION));
    if (Boolean.getBoolean("updateManual")) {
      String page = Files.readString(PAGE);
      Files.writeString(PAGE, page.substring(0, page.indexOf(FIRST_HEADING)) + tables);
    }

    assertThat(Files.readString(PAGE)).endsWith("\n\n" + tables);
  }

  @ParameterizedTest
  @EnumSource
  void noWarningStandsForWrongRowsInAthenaTrinoOrSpark(TableFormat path) {
    RulePolicy three = new RulePolicy(DEFAULTS.refusers(), Set.of(), false, true);
    for (Rule rule : Rule.values()) {
      Verdict verdict = verdict(rule, three, path, Set.of());
      boolean isWrong =
          String.join(" ", verdict.warnings()).contains("wrong")
              || rule.effects().stream()
                  .anyMatch(effect -> effect.kind() == Effect.Kind.WRONG_ROWS);

      assertThat(!isWrong || verdict.refuses()).as("%s is refused", rule).isTrue();
    }
  }

  @Test
  void theWordWrongIsKeptForWrongValues() {
    for (Rule rule : Rule.values()) {
      assertThat(rule.trait() + rule.remedy()).doesNotContainIgnoringCase("wrong");
      rule.effects()
          .forEach(effect -> assertThat(effect.note()).doesNotContainIgnoringCase("wrong"));
    }
  }

  @Test
  void everyEffectNamesAnEngine() {
    assertThat(Stream.of(Rule.values()).flatMap(rule -> rule.effects().stream()))
        .noneMatch(effect -> effect.engines().isEmpty());
  }

  private static Verdict verdict(Rule rule, RulePolicy policy, TableFormat path, Set<Cure> cures) {
    Findings findings = new Findings();
    findings.add(rule, "subject");
    return findings.judge(policy, path, cures);
  }

  private static String table(String heading, Rule.Topic topic) {
    return Stream.of(Rule.values())
        .filter(rule -> rule.topic() == topic)
        .map(RulesManualTest::row)
        .collect(
            joining(
                "",
                "### " + heading + "\n\n| Code | Trait | Outcome | Engines |\n|---|---|---|---|\n",
                ""));
  }

  private static String row(Rule rule) {
    String effects = rule.effects().stream().map(RulesManualTest::effect).collect(joining("<br>"));
    return "| `%s` | %s | %s | %s |\n"
        .formatted(rule.code(), escaped(rule.trait()), outcome(rule), escaped(effects));
  }

  private static String outcome(Rule rule) {
    Map<String, List<String>> formats = new LinkedHashMap<>();
    for (TableFormat path : TableFormat.values()) {
      Verdict cured = verdict(rule, DEFAULTS, path, Set.of(Cure.values()));
      String outcome =
          cured.refuses()
              ? "refused"
              : !cured.warnings().isEmpty()
                  ? "warning"
                  : verdict(rule, DEFAULTS, path, Set.of()).warnings().isEmpty() ? "" : "cured";
      formats.computeIfAbsent(outcome, unused -> new ArrayList<>()).add(path.toString());
    }
    return formats.entrySet().stream()
        .filter(outcome -> !outcome.getKey().isEmpty())
        .map(
            outcome ->
                outcome.getKey()
                    + (formats.size() == 1
                        ? ""
                        : " (" + String.join(", ", outcome.getValue()) + ")"))
        .collect(joining("<br>"));
  }

  private static String effect(Effect effect) {
    String sentence = effect.sentence(effect.engines());
    if (effect.kind() == Effect.Kind.HARMLESS || effect.kind() == Effect.Kind.WRONG_ROWS) {
      return sentence;
    }
    String tables =
        switch (effect.tables()) {
          case ALL -> "";
          case HIVE -> "Hive: ";
          case SYMLINK -> "Symlink: ";
          case ICEBERG -> "Iceberg: ";
        };
    return tables
        + (effect.cure() == null ? "" : "uncured, ")
        + sentence
        + (effect.measured().isEmpty() ? " (Documented.)" : "");
  }

  private static String escaped(String text) {
    return text.replace("\\", "\\\\").replace(" _ ", " `_` ").replace(" _,", " `_`,");
  }
}
