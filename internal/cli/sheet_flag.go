package cli

import "github.com/spf13/cobra"

func addSheetFlag(cmd *cobra.Command, sheet *string) {
	cmd.Flags().StringVar(sheet, "sheet", "", "the `name` of the sheet to read, if a workbook has several")
}
