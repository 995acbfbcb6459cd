import { stockConfig } from "./src/stock/config.ts";
import { stockProject } from "./src/stock/project.ts";

export default stockConfig(stockProject());
