package io.gluepublisher.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.ManualPage;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SettingsManualTest {
  private static final ManualPage PAGE = ManualPage.read("docs/settings.md");
  private static final ManualPage FIELDS = PAGE.section("Settings");
  private static final ManualPage OTHERS = PAGE.section("Settings that cannot be fields");

  @Test
  void eachSettingIsInTheTableOfItsKind() {
    assertThat(FIELDS.names()).containsExactlyInAnyOrderElementsOf(names(Setting::isPerInvocation));
    assertThat(OTHERS.names())
        .containsExactlyInAnyOrderElementsOf(names(setting -> !setting.isPerInvocation()));
  }

  @Test
  void itNamesWhatTheRoutesFileCannotGive() {
    String sentence = OTHERS.text().split("The routes file cannot give", 2)[1];

    assertThat(ManualPage.codeSpans(sentence))
        .containsExactlyInAnyOrderElementsOf(names(setting -> !setting.isRoutable()));
  }

  static Stream<Map.Entry<String, String>> defaults() {
    return Stream.concat(FIELDS.defaults().stream(), OTHERS.defaults().stream());
  }

  @ParameterizedTest
  @MethodSource("defaults")
  void givingTheDefaultChangesNothing(Map.Entry<String, String> shown) {
    Setting setting = Setting.named(shown.getKey()).orElseThrow();
    Map<String, String> variable = Map.of(setting.variable(), shown.getValue());

    assertThat(Settings.of(SettingValues.fromEnvironment(variable)))
        .usingRecursiveComparison()
        .ignoringFields("origin")
        .isEqualTo(Settings.of(SettingValues.NONE));
  }

  @ParameterizedTest
  @MethodSource("defaults")
  void aSwitchOrAOneWordDefaultInTheHelpIsShown(Map.Entry<String, String> shown) {
    Setting setting = Setting.named(shown.getKey()).orElseThrow();
    boolean hasDefault =
        setting.isSwitch() || setting.description().matches(".*(Default: \\S+|the default.*)");

    assertThat(!hasDefault || !shown.getValue().isEmpty()).as("%s's default", setting).isTrue();
  }

  private static List<String> names(Predicate<Setting> which) {
    return Stream.of(Setting.values()).filter(which).map(Setting::toString).toList();
  }
}
