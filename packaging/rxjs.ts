export * as rxjs from "rxjs";
