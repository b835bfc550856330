import { exportFile } from "../requests";

const LANGUAGES = { en: "English", fr: "Français", sl: "Slovenščina" };

interface ReportItemsProps {
  label: string;
  name: string;
  fields: object;
  kind?: string;
}

/** A menu's entries for one report, in each language. */
export function ReportItems({ label, name, fields, kind = "HTML" }: ReportItemsProps) {
  return (
    <div role="group" aria-label={label}>
      <p>{label}</p>
      {Object.entries(LANGUAGES).map(([language, called]) => (
        <button type="button" onClick={() => exportFile("Writing the report", name, { ...fields, language })}>
          <span lang={language}>{called}</span> <small>{kind}</small>
        </button>
      ))}
    </div>
  );
}
