export const TrialsView = () => null;
