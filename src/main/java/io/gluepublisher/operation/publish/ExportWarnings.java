package io.gluepublisher.operation.publish;

import io.gluepublisher.config.Settings;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.source.export.Export;
import java.util.List;

/** The warnings about an export as a whole, which each of its tables gets whatever its outcome. */
final class ExportWarnings {
  private ExportWarnings() {}

  static List<String> of(Export export, Settings settings) {
    Findings findings = new Findings();
    export.details().unreadManifests().forEach(uri -> findings.add(Rule.MANIFEST_NOT_READ, uri));
    return findings.texts(settings.rules());
  }
}
